// Routes the address to a page. A page is an async function of {parts, query, signal} that gives {title, content}.

import { here, href } from "./address.js";
import { ApiError, key } from "./api.js";
import { fill, h } from "./dom.js";
import { acknowledgmentPage } from "./page-acknowledgment.js";
import { filePage } from "./page-file.js";
import { filesPage } from "./page-files.js";
import { guidePage } from "./page-guide.js";
import { guidesPage } from "./page-guides.js";
import { keyPage } from "./page-key.js";
import { locationPage } from "./page-location.js";
import { piecePage } from "./page-piece.js";
import { transactionPage } from "./page-transaction.js";
import { transactionsPage } from "./page-transactions.js";
import { withheldPage } from "./page-withheld.js";
import { failure, loading } from "./widgets.js";

const main = document.getElementById("main");
let underway = new AbortController();
let shown = null;

function route([section, id, part, index]) {
  if (section === "files" && (part === "withheld" || part === "rejected")) return withheldPage;
  if (section === "files" && part === "bytes") return locationPage;
  if (section === "files" && part === "acknowledgments") return acknowledgmentPage;
  if (section === "files") return index ? piecePage : id ? filePage : filesPage;
  if (section === "transactions") return id ? transactionPage : transactionsPage;
  if (section === "guides") return id ? guidePage : guidesPage;
  throw new ApiError("The console has no page at this address.", 404);
}

async function build(request) {
  try {
    return await route(request.parts)(request);
  } catch (error) {
    if (error.status === 401 || error.status === 403) return keyPage();
    const title = error.missing ? "Not found" : "Error";
    return { title, content: [h("h1.unseen", { tabindex: -1 }, title), h("div.card", failure(error))] };
  }
}

/** `bytesaw serve` prints an address with the key in it. Taken out, it is in no bookmark or copied link. */
function takeKey() {
  const given = location.hash.match(/^#key=([!-~]+)$/);
  if (!given) return;
  key.set(given[1]);
  history.replaceState(null, "", href(["files"]));
}

async function navigate() {
  takeKey();
  underway.abort();
  const { signal } = (underway = new AbortController());
  const { parts, query } = here();
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.hash === `#/${parts[0]}` ? "page" : null;
  }
  main.ariaBusy = true;
  const page = await build({ parts, query, signal });
  if (signal.aborted) return;

  const subject = parts.slice(0, 2).join("/");
  const focused = subject === shown && main.contains(document.activeElement) && document.activeElement.id;
  document.title = `${page.title} · bytesaw`;
  fill(main, page.content).ariaBusy = false;
  // Within one subject, the control that was used keeps the focus. On the first load, the skip link comes first.
  const control = main.querySelector("[autofocus]") ?? (focused && document.getElementById(focused));
  if (control) control.focus();
  else if (shown !== null) {
    main.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  shown = subject;
}

document.getElementById("skip").addEventListener("click", (event) => {
  event.preventDefault(); // the hash is the route
  main.focus();
});
addEventListener("hashchange", navigate);
fill(main, loading());
navigate();
