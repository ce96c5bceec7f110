"""`python -m likelab` is the `likelab` command."""

from likelab.cli import main

main(prog_name="likelab")
