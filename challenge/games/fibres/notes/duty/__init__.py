"""The duty logs of a station card: what is told when, in which words, and under which disguise."""
