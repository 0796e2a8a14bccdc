"""The owner's `SKILL.md` folders: instructions and preset arguments for one verb each."""
