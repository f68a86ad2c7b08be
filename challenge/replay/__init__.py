"""The offline pages: the replay of a run, and the page of a comparison."""
