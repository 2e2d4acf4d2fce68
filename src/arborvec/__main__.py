from arborvec.cli import main

main()
