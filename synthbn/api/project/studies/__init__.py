"""A version's sheets of studies: how they are read, and the edits that change that."""
