from radnest.cli import main

main()
