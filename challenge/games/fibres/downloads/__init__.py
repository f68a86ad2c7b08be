"""What the website gives back: the files of a run, and the public files of its card. Neither has the truth."""
