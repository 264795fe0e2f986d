from wasserlearn.cli.app import main

main()
