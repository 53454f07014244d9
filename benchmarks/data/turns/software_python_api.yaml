language: en
notes:
  - Parcelwise is a shipping-rates API on FastAPI and PostgreSQL 15.
  - Production runs Python 3.10, so no syntax or stdlib features from later versions.
  - Dependencies are managed with uv; never pip install or edit the lock file by hand.
  - Money is stored as integer cents with a currency code, never as floats.
  - All timestamps are timezone-aware UTC; get the time from clock.now() so tests can freeze it.
  - Route handlers contain no SQL; queries live in parcelwise/repos/.
  - Schema changes go through Alembic and each migration needs a working downgrade.
  - Indexes on the shipments table must be built CONCURRENTLY, as it has 90 million rows.
  - Tests use pytest with plain functions and the factories in tests/factories.py.
  - Tests never touch the network; carrier calls are mocked with respx.
  - Commit messages follow Conventional Commits and end with the ticket, like (PW-123).
  - Errors are returned as problem+json by raising ApiProblem, not HTTPException.
  - List endpoints use cursor pagination, 50 items by default and 200 at most.
  - The v1 API is frozen; new fields and endpoints go in v2 only.
  - Log with structlog, and never log recipient names, addresses or phone numbers.
  - We chose Dramatiq over Celery for background jobs because Celery lost tasks on worker restarts.
  - Deploys happen Monday to Thursday before 15:00 UTC, by pushing a release tag.
  - The staging database listens on port 6544.
  - Anything under parcelwise/billing needs a review from Oksana.
  - Customers are soft-deleted, so queries must filter on deleted_at IS NULL.
  - To roll back, run `make rollback TAG=<previous>` from the ops repo.
  - v1 will be switched off on 30 June 2027.
conversations:
  - - user: "test_quote_expiry fails maybe one run in ten, can you look"
    - assistant: "I ran it 50 times and got 6 failures. The flake comes from the rate cache being shared between xdist workers, and the isolated_cache fixture fixes it."
    - user: "nice, apply it"
    - assistant: "Applied, and 200 runs passed."
  - - user: "why are we getting 429s from Nordpost"
    - assistant: "Nordpost allows 20 requests a second per account, and the nightly tracking sync bursts to 80. I put a limiter on the sync."
    - user: "ok. also fyi Nordpost wants weights in grams while every other carrier takes kilos"
    - assistant: "Noted, grams for Nordpost."
  - - user: "label workers keep getting OOM killed"
    - assistant: "The PDF renderer leaks about 4 MB per label because it reloads fonts each time. As a stopgap, workers now restart after 300 jobs."
    - user: "fine for now, real fix is PW-871"
  - - user: "what did we agree as the SLA with Brightcart?"
    - assistant: "I have no record of an SLA with Brightcart. It may be in the contract."
    - user: "ok. they're our biggest client and their parser crashes on null, so we always omit empty fields from webhook payloads"
    - assistant: "Understood, empty fields are left out of webhooks."
  - - user: "rename calc2 to something sane"
    - assistant: "Renamed it to volumetric_weight in four files."
    - user: "thx. and please never push to main yourself, always open a draft PR"
    - assistant: "Will do."
turns:
  - {say: "how do i reach postgres on staging, 5432 refuses", needs: ["The staging database listens on port 6544."]}
  - {say: "why arent we on celery", needs: ["We chose Dramatiq over Celery for background jobs because Celery lost tasks on worker restarts."]}
  - {say: "who has to sign off on invoicing changes", needs: ["Anything under parcelwise/billing needs a review from Oksana."]}
  - {say: "whats the sunset date for the old api", needs: ["v1 will be switched off on 30 June 2027."]}
  - {say: "what was behind that intermittent quote test failure", needs: ["The flake comes from the rate cache being shared between xdist workers, and the isolated_cache fixture fixes it."]}
  - {say: "how hard can we hit nordpost before they throttle", needs: ["Nordpost allows 20 requests a second per account, and the nightly tracking sync bursts to 80."]}
  - {say: "which ticket tracks the memory leak", needs: ["fine for now, real fix is PW-871", "The PDF renderer leaks about 4 MB per label because it reloads fonts each time."]}
  - {say: "add tenacity to the project", needs: ["Dependencies are managed with uv; never pip install or edit the lock file by hand."]}
  - {say: "add an insurance_fee column to quotes", needs: ["Money is stored as integer cents with a currency code, never as floats.", "Schema changes go through Alembic and each migration needs a working downgrade."]}
  - {say: "looking up shipments by tracking number is slow, index it", needs: ["Indexes on the shipments table must be built CONCURRENTLY, as it has 90 million rows.", "Schema changes go through Alembic and each migration needs a working downgrade."]}
  - {say: "commit this and get it up on github, ticket is 902", needs: ["Commit messages follow Conventional Commits and end with the ticket, like (PW-123).", "please never push to main yourself, always open a draft PR"]}
  - {say: "new endpoint that returns all of an account's pickups", needs: ["List endpoints use cursor pagination, 50 items by default and 200 at most.", "The v1 API is frozen; new fields and endpoints go in v2 only.", "Route handlers contain no SQL; queries live in parcelwise/repos/."]}
  - {say: "cover the DHL client with tests", needs: ["Tests use pytest with plain functions and the factories in tests/factories.py.", "Tests never touch the network; carrier calls are mocked with respx."]}
  - {say: "dump the whole request body when label validation fails so we can see it in grafana", needs: ["Log with structlog, and never log recipient names, addresses or phone numbers."]}
  - {say: "rewrite the carrier fan-out with asyncio.TaskGroup", needs: ["Production runs Python 3.10, so no syntax or stdlib features from later versions."]}
  - {say: "its friday 4pm and the feature's done, ship it", needs: ["Deploys happen Monday to Thursday before 15:00 UTC, by pushing a release tag."]}
  - {say: "sql for how many customers we have per country", needs: ["Customers are soft-deleted, so queries must filter on deleted_at IS NULL."]}
  - {say: "respond with 409 if the label was already voided", needs: ["Errors are returned as problem+json by raising ApiProblem, not HTTPException."]}
  - say: "undo it, quick"
    before: [{user: "500s everywhere since the release went out"}, {assistant: "The errors began two minutes after 2.41.0 was deployed."}]
    needs: ["To roll back, run `make rollback TAG=<previous>` from the ops repo."]
  - say: "and when we dont have one yet?"
    before: [{user: "put the eta in the delivery webhook"}, {assistant: "Added an eta field with the carrier's estimate."}]
    needs: ["they're our biggest client and their parser crashes on null, so we always omit empty fields from webhook payloads"]
  - say: "now the same for nordpost"
    before: [{user: "send parcel weight in the UPS booking call"}, {assistant: "Done, it passes parcel.weight_kg."}]
    needs: ["Nordpost wants weights in grams while every other carrier takes kilos"]
  - say: "yep go ahead"
    before: [{user: "we should know when a label was printed"}, {assistant: "The model has an unused printed_at. Shall I set it to the current time in the print handler?"}]
    needs: ["All timestamps are timezone-aware UTC; get the time from clock.now() so tests can freeze it."]
  - {say: "difference between a list and a tuple", needs: []}
  - {say: "what does the GIL actually lock", needs: []}
  - {say: "lgtm thanks", needs: []}
  - {say: "explain postgres MVCC like im a junior", needs: []}
  - {say: "what does ^[A-Z]{2}\\d{9}$ match", needs: []}
  - {say: "is celery ok to freeze? for soup", needs: []}
  - {say: "401 vs 403, whats the distinction", needs: []}
  - {say: "how do i get multiple cursors in vscode", needs: []}
  - {say: "morning, coffee hasnt kicked in", needs: []}
  - {say: "what is the staging area in git for", needs: []}
  - {say: "write a two line farewell for a colleague who's moving to spain", needs: []}
  - {say: "big O of heapify?", needs: []}
  - {say: "why is it called UTC and not CUT", needs: []}
  - {say: "how do i detach from tmux", needs: []}
  - {say: "who won the 2018 world cup", needs: []}
  - {say: "good stretches for stiff wrists", needs: []}
  - say: "side question, what does idempotent mean"
    before: [{user: "is the migration done"}, {assistant: "Yes, it finished without errors."}]
    needs: []
  - say: "and yield from?"
    before: [{user: "what does yield do in python"}, {assistant: "It makes the function a generator that produces values one at a time."}]
    needs: []
