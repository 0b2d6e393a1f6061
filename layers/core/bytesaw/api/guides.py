"""The built-in guides, and users' guides as a run recorded them."""

from bytesaw.api import results
from bytesaw.api.problems import not_found
from bytesaw.api.request import Request
from bytesaw.events import Json
from bytesaw.jobs.fragment.options import Options
from bytesaw.stored import decode
from bytesaw.x12.guides import catalog, tree_view
from bytesaw.x12.guides.model import Guide, release_number

_NICKNAMES = {guide_id: nickname for nickname, guide_id in catalog.NICKNAMES.items()}


def listing(request: Request) -> Json:
    return {"items": [_summary(each.id, each, built_in=True) for each in catalog.listing()]}


def one(request: Request, guide_id: str) -> Json:
    own = _of_run(request, guide_id)
    guide = own or catalog.by_id(catalog.NICKNAMES.get(guide_id.upper(), guide_id))
    if guide is None:
        raise not_found("There is no such guide. For one of your own, pass the executionId of a run that had it.")
    areas = [{"key": key, "entries": list(map(_node, entries))} for key, entries in tree_view.tree(guide).items()]
    return _summary(guide_id if own else catalog.id_of(guide), guide, built_in=own is None) | {"areas": areas}


def _of_run(request: Request, guide_id: str) -> Guide | None:
    if not request.query.get("executionId"):
        return None
    task = results.find_run(request.store, request.query["executionId"]).task
    text = decode(task.options, Options).guides.get(guide_id) if task.job == "fragment" else None
    if text is None:
        return None
    guides = catalog.parse(text, guide_id)
    if release := request.query.get("release"):
        return catalog.chosen(guides, release)
    return max(guides, key=lambda each: release_number(each.release))


def _summary(guide_id: str, guide: Guide | catalog.Listed, built_in: bool) -> Json:
    return {
        "id": guide_id,
        "transactionSet": guide.transaction_set,
        "release": guide.release,
        "name": guide.name,
        "nickname": _NICKNAMES.get(guide_id) if built_in else None,
        "fragmentOn": guide.fragment_on,
        "builtIn": built_in,
    }


def _node(branch: tree_view.Branch) -> Json:
    return {
        "kind": "loop" if branch.children else "segment",
        "id": branch.id,
        "key": branch.key,
        "repeats": branch.repeats,
        "required": branch.required,
        "loopName": branch.loop,
        "isDefault": branch.is_default,
        "children": list(map(_node, branch.children)),
    }
