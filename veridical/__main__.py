from veridical._cli.main import main

raise SystemExit(main())
