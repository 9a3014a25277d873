from timepoint_cli.main import main

main()
