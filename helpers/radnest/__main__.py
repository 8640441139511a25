"""Running the command line as `python -m radnest`."""

from radnest.cli import main

main()
