"""One format a file. Each turns what it reads into the entries of `memory.transfer.entries`."""
