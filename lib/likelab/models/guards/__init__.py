"""What a fitter needs on data that nobody has tidied: checks, and safer arithmetic.

None of it changes the answer to a well-behaved problem, so it can be skipped on a first reading.
"""
