"""The way to the competition's website: check, pack, submit and fetch. See docs/submitting.md."""
