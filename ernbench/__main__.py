"""`python -m ernbench`."""

from ernbench.cli import main

if __name__ == "__main__":
    main()
