"""Running the steps on this machine, into a DEST that several runs share."""
