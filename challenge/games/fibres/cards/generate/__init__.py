"""The card generator. It gives the organisers' public cards byte for byte.

So the order of the random draws is part of its result, and so is the order of the floating-point operations.
"""
