"""The scenario generator: one module for each table.

The order of the random draws is part of the competition's rules. Any change to it changes every digest.
"""
