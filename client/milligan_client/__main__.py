from milligan_client.cli import main

main()
