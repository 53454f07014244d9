# A model-written sample. Larkspur, its people, customers and suppliers are fiction.
# Notes with the same slot revise each other, oldest first.

- topic: database
  lane: ide
  notes:
    - text: "The [[Orders database]] runs on PostgreSQL 15."
      category: config
      days_ago: 80
      slot: db.version
    - text: "The [[Orders database]] runs on PostgreSQL 17 since the weekend upgrade."
      category: config
      days_ago: 19
      slot: db.version
    - text: "[[PgBouncer]] allows 20 server connections to the [[Orders database]]."
      category: config
      days_ago: 70
      slot: db.pool
    - text: "[[PgBouncer]] allows 40 server connections to the [[Orders database]]."
      category: config
      days_ago: 33
      slot: db.pool
    - text: "[[PgBouncer]] allows 60 server connections to the [[Orders database]], raised for the Sunday evening rush."
      category: config
      days_ago: 1
      slot: db.pool
    - text: "Never run a database migration on Sunday between 17:00 and 22:00, when customers edit their boxes before the [[Order cutoff]]."
      category: rule
      days_ago: 75
      pinned: true
    - text: "To restore the [[Orders database]], run `pgbackrest restore --stanza=orders --type=time` on the standby host. The last rehearsal took 26 minutes. #backup"
      category: howto
      days_ago: 66
    - text: "Full database backups are taken at 02:30 each night and kept for 35 days. The write-ahead log is archived every minute. #backup"
      category: config
      days_ago: 65
    - text: "Adding a NOT NULL column to `deliveries` locked the table for four minutes. Add the column as nullable, backfill in batches, then add the constraint. #migration"
      category: lesson
      days_ago: 58
    - text: "We keep a single Postgres for everything and will not shard. The whole database is 38 GB and grows by about 1 GB a month."
      category: decision
      days_ago: 54
    - text: "Reporting queries go to the read replica `orders-ro`, which usually lags the primary by less than two seconds."
      category: config
      days_ago: 49
    - text: "Autovacuum fell behind on the `box_items` table because every weekly swap rewrites its rows. Its scale factor is now 0.02."
      category: lesson
      days_ago: 45
    - text: "Create Postgres indexes concurrently, in a migration of their own with `atomic = False`. #migration"
      category: rule
      days_ago: 41
    - text: "`SELECT FOR UPDATE` on subscriptions and then on invoices deadlocked with the billing run, which locks them in the other order. Always lock the subscription row first."
      category: lesson
      days_ago: 37
    - text: "The application's database role has a statement timeout of 15 seconds; the reporting role has five minutes."
      category: config
      days_ago: 30
    - text: "For a local copy of the database, `make db-snapshot` downloads last night's dump with names and addresses scrambled."
      category: howto
      days_ago: 26
    - text: "The `delivery_events` table is partitioned by month, and partitions older than two years are dropped."
      category: decision
      days_ago: 22
    - text: "After `pg_upgrade` the query planner has no statistics. Run `vacuumdb --analyze-in-stages` before letting traffic back in."
      category: lesson
      days_ago: 18
    - text: "Queries slower than 250 ms are logged, and `pg_stat_statements` is reset on the first of each month."
      category: config
      days_ago: 12
    - text: "Advisory locks do not work through [[PgBouncer]] in transaction mode, so the job scheduler connects straight to Postgres on port 5432."
      category: lesson
      days_ago: 6
    - text: "[[Ines]] wants the unused index `subscriptions_postcode_idx` dropped once the replica's statistics confirm that nothing reads it."
      category: todo
      days_ago: 3

- topic: deploys
  lane: ide
  notes:
    - text: "The [[Storefront]] is deployed by running an Ansible playbook from a laptop."
      category: config
      days_ago: 85
      slot: deploy.method
    - text: "The [[Storefront]] is deployed by [[GitHub Actions]] when a pull request is merged to main, using [[Kamal]]."
      category: config
      days_ago: 40
      slot: deploy.method
    - text: "No deploys after 15:00 on Fridays, or while vans are being loaded between 05:00 and 07:00."
      category: rule
      days_ago: 78
      pinned: true
    - text: "To roll back a bad release, run `kamal rollback` with the previous image tag. It takes about 40 seconds and does not undo migrations. #release"
      category: howto
      days_ago: 39
    - text: "Staging lives at staging.larkspur.example and is rebuilt from main every night with scrambled customer data."
      category: config
      days_ago: 62
    - text: "A pull request needs one approving review and a green CI run before it is merged. We squash on merge."
      category: rule
      days_ago: 57
    - text: "The Docker build took eleven minutes until the dependency layer was moved above the source copy. It now takes under two. #ci"
      category: lesson
      days_ago: 52
    - text: "CI runs ruff, mypy and pytest in three parallel jobs on [[GitHub Actions]]. The browser tests run only on main. #ci"
      category: config
      days_ago: 47
    - text: "`test_cutoff_reminder` was flaky in CI because it read the real clock around midnight. Tests that involve the cutoff must fix the time. #ci"
      category: lesson
      days_ago: 44
    - text: "We chose [[Kamal]] on two rented servers over Kubernetes: nobody on a team of six wants to look after a cluster."
      category: decision
      days_ago: 36
    - text: "The [[Storefront]] runs on Python 3.12 and Django 5.2."
      category: config
      days_ago: 31
      slot: python.version
    - text: "The [[Storefront]] runs on Python 3.13 and Django 5.2."
      category: config
      days_ago: 9
      slot: python.version
    - text: "Unfinished features ship behind a feature flag, and a flag is deleted within a month of reaching all customers. #release"
      category: rule
      days_ago: 29
    - text: "A deploy hung because the health check followed a redirect to the login page. `/up` must stay outside the authentication middleware."
      category: lesson
      days_ago: 25
    - text: "Container images are tagged with the git commit, and the registry keeps the last thirty. #release"
      category: config
      days_ago: 21
    - text: "[[Tomas]] prefers small pull requests, under 300 changed lines, with refactoring kept apart from changes in behaviour."
      category: preference
      days_ago: 16
    - text: "Dependabot opens its pull requests on Monday mornings, with all patch updates grouped into one. #ci"
      category: config
      days_ago: 13
    - text: "Background workers kept running old code after a release because only the web containers were restarted. The deploy now restarts both roles."
      category: lesson
      days_ago: 8
    - text: "For an urgent fix during a deploy freeze, label the pull request `hotfix` and tell whoever is on call before merging. #release"
      category: howto
      days_ago: 4

- topic: billing
  lane: ide
  notes:
    - text: "Card payments go through [[Stripe]], and bank Direct Debits through [[GoCardless]]. About a third of subscribers pay by Direct Debit."
      category: decision
      days_ago: 88
    - text: "The medium box costs £18.50 a week."
      category: config
      days_ago: 84
      slot: price.medium
    - text: "The medium box costs £19.75 a week. Existing subscribers were given 30 days' notice."
      category: config
      days_ago: 24
      slot: price.medium
    - text: "The small box costs £14.25 and the large box £26. Delivery is included in the price."
      category: config
      days_ago: 83
    - text: "Store and calculate money as whole pence in integers, never as floating point."
      category: rule
      days_ago: 72
      pinned: true
    - text: "Customers are charged on the evening after their delivery, so that missing items can be taken off the invoice first."
      category: config
      days_ago: 68
    - text: "A failed card payment is retried after 1, 3 and 6 days. After the third failure the subscription is paused. #dunning"
      category: config
      days_ago: 61
    - text: "[[Stripe]] can send the same webhook twice and out of order. We record each event id and fetch the payment's current state before acting."
      category: lesson
      days_ago: 56
    - text: "A Direct Debit through [[GoCardless]] takes three working days to confirm and can still be reversed later, so an invoice stays pending until then."
      category: lesson
      days_ago: 51
    - text: "Fresh fruit and vegetables carry no VAT, but juice and the wooden gift crate are charged at 20%."
      category: rule
      days_ago: 46
    - text: "Invoice numbers look like LK-2041-0007 and must have no gaps. A mistake is corrected with a credit note, never by deleting the invoice."
      category: config
      days_ago: 43
    - text: "To test a declined payment on staging, choose the saved card named \"Always declines\" on the demo customer's account."
      category: howto
      days_ago: 38
    - text: "Account credit is always used up before the card is charged, and it never expires."
      category: decision
      days_ago: 34
    - text: "Forty-one customers were charged twice when the billing run was restarted halfway. Every charge now carries the invoice number as its idempotency key. #incident"
      category: lesson
      days_ago: 28
    - text: "Payouts from [[Stripe]] reach the bank on Tuesdays and are matched against invoices in [[Xero]] overnight."
      category: config
      days_ago: 23
    - text: "Chargebacks under £25 are accepted without a dispute, since contesting one costs more in fees and time."
      category: rule
      days_ago: 17
    - text: "Customers get an email 14 days before their saved card expires. #dunning"
      category: config
      days_ago: 11
    - text: "Gift vouchers are valid for twelve months and can pay for boxes and extras, but not for other vouchers."
      category: decision
      days_ago: 7
    - text: "[[Priya]] asked for annual prepayment with one month free. The open question is how to refund someone who cancels midway."
      category: todo
      days_ago: 2

- topic: delivery
  lane: dispatch
  notes:
    - text: "We run three electric delivery vans, named Parsnip, Radish and Turnip."
      category: config
      days_ago: 86
      slot: vans.count
    - text: "We run four electric delivery vans, named Parsnip, Radish, Turnip and Swede."
      category: config
      days_ago: 15
      slot: vans.count
    - text: "Deliveries go out Tuesday to Friday. North of the river is Tuesday and Wednesday; south and the villages are Thursday and Friday."
      category: config
      days_ago: 82
    - text: "The [[Route planner]] solves the next day's rounds at 20:00 with OR-Tools, and stops searching after 90 seconds."
      category: config
      days_ago: 77
    - text: "A van's round may have at most 85 stops and last at most seven hours, including a 30-minute break for the driver."
      category: rule
      days_ago: 71
    - text: "In frost the vans lose about a quarter of their range. Below 3 °C the [[Route planner]] caps a round at 110 km. #winter"
      category: lesson
      days_ago: 64
    - text: "The old town is closed to vans after 10:00, so its 60 customers are served by cargo bike."
      category: config
      days_ago: 59
    - text: "The geocoder puts the Maltings flats on the wrong side of the canal. Their coordinates are set by hand and must not be overwritten."
      category: lesson
      days_ago: 55
    - text: "If nobody is home, the driver leaves the box in the customer's named safe place and takes a photo. Boxes are never left on the pavement."
      category: rule
      days_ago: 50
    - text: "The depot has two 22 kW van chargers, set to run between 00:30 and 04:30 on the cheap night tariff."
      category: config
      days_ago: 48
    - text: "[[Marek]] wants each driver to keep the same neighbourhoods from week to week, even if the route is a few kilometres longer."
      category: preference
      days_ago: 42
    - text: "Customers get a text message with a one-hour arrival window when the van is ten stops away."
      category: config
      days_ago: 35
    - text: "The ford on Mill Lane floods after heavy rain. Send the village round over Cooper's Bridge, which adds twelve minutes. #winter"
      category: lesson
      days_ago: 32
    - text: "Load the van in reverse order of the stops, with eggs and soft fruit on the top shelf."
      category: rule
      days_ago: 27
    - text: "We will not deliver beyond 25 km from the depot until a postcode has at least 15 households on its waiting list."
      category: decision
      days_ago: 20
    - text: "When a van breaks down, mark it unavailable in the [[Route planner]] and press Rebalance. The remaining stops are shared among the nearest drivers."
      category: howto
      days_ago: 14
    - text: "Drivers collect last week's empty boxes at the door. A box lasts eight trips on average."
      category: config
      days_ago: 10
    - text: "The van Radish is booked at Hartley's garage next Monday for its brakes and annual inspection."
      category: todo
      days_ago: 5
    - text: "Roadworks close Station Road for the next three weeks, so Wednesday's delivery round starts from the hospital end."
      category: lesson
      days_ago: 1

- topic: growers
  lane: team-chat
  notes:
    - text: "[[Hollow Oak Farm]] grows our potatoes, carrots, onions and beetroot, and delivers on Mondays before 07:00."
      category: supplier
      days_ago: 89
    - text: "[[Brightwater Growers]] supply salad leaves, spinach and herbs from their polytunnels. They need orders by Thursday noon."
      category: supplier
      days_ago: 87
    - text: "[[Pennywell Orchard]] sends apples and pears from September to March, and pressed juice all year."
      category: supplier
      days_ago: 81
    - text: "Eggs come from Dunmore Poultry, 120 dozen a week."
      category: supplier
      days_ago: 76
      slot: supplier.eggs
    - text: "Eggs come from [[Five Gates Farm]], 150 dozen a week, since Dunmore Poultry sold its flock."
      category: supplier
      days_ago: 12
      slot: supplier.eggs
    - text: "Everything in a box must be certified organic, and nothing is flown in. Ask a new grower for their certificate before the first order."
      category: rule
      days_ago: 73
      pinned: true
    - text: "Oyster and chestnut mushrooms come from [[Undercroft Fungi]], who grow them in the old railway arches. Their minimum order is 30 kg."
      category: supplier
      days_ago: 67
    - text: "Growers are paid within 14 days, at prices agreed each January for the whole season."
      category: rule
      days_ago: 63
    - text: "In the hungry gap, from April to early June, local crops run short and up to 40% of the produce comes by road from a cooperative in Brittany. #season"
      category: lesson
      days_ago: 60
    - text: "The same vegetable may not be in the box more than three weeks running, except for potatoes, onions and carrots."
      category: rule
      days_ago: 53
    - text: "Blight took a third of the maincrop potatoes at [[Hollow Oak Farm]], so their stores will run out in February instead of April. #season"
      category: lesson
      days_ago: 46
    - text: "Gwen at [[Brightwater Growers]] does not read email during harvest. Phone her before 08:00 or send a text."
      category: preference
      days_ago: 40
    - text: "Kohlrabi and celeriac are the vegetables most often swapped out. Swaps halve when the box includes a recipe for them."
      category: lesson
      days_ago: 36
    - text: "We buy misshapen carrots and squash at 70% of the usual price and put them in the boxes like any others."
      category: decision
      days_ago: 29
    - text: "Order 6% more leafy greens than the boxes need, and 2% more root vegetables, to cover what is rejected at the door."
      category: config
      days_ago: 25
    - text: "Sourdough loaves from the [[Corn Street Bakery]] arrive at 04:45 on delivery days and are sold as an extra."
      category: supplier
      days_ago: 19
    - text: "[[Odile]] is visiting a grower of purple sprouting broccoli and leeks near Ashby who could fill the gap in March. #season"
      category: todo
      days_ago: 13
    - text: "The Bramley apples from [[Pennywell Orchard]] were bruised in the deep bins. They now come in shallow 12 kg trays."
      category: lesson
      days_ago: 8
    - text: "[[Hollow Oak Farm]] has 400 kg of spare parsnips and offers them at half price if we take them next week."
      category: supplier
      days_ago: 1

- topic: coldstore
  lane: dispatch
  notes:
    - text: "The [[Cold store]] is kept at 5 °C."
      category: config
      days_ago: 79
      slot: cold.target
    - text: "The [[Cold store]] is kept at 3 °C and 92% humidity, which gives the salad two more days."
      category: config
      days_ago: 21
      slot: cold.target
    - text: "The temperature alarm rings the on-call phone when the [[Cold store]] stays above 8 °C for 20 minutes. #sensors"
      category: config
      days_ago: 74
    - text: "Keep apples and pears away from leafy greens in storage. The ethylene that they give off turns kale and broccoli yellow."
      category: rule
      days_ago: 69
    - text: "Tomatoes, basil and squash do not go in the [[Cold store]]. They are kept in the dry room at 12 °C."
      category: rule
      days_ago: 65
    - text: "Six wireless temperature probes report every five minutes over MQTT to the Raspberry Pi above the packing bench. #sensors"
      category: config
      days_ago: 58
    - text: "The probe by the cold room door reads two degrees high during loading, so the alarm uses the median of all probes. #sensors"
      category: lesson
      days_ago: 54
    - text: "If the refrigeration compressor trips, wait ten minutes and press the red reset button behind the side panel. If it trips again, call [[Northside Cooling]]."
      category: howto
      days_ago: 49
    - text: "The evaporator defrosts at 03:00 and 15:00. A brief rise in temperature to 6 °C at those times is normal."
      category: config
      days_ago: 44
    - text: "Temperature logs must be kept for two years for the food hygiene inspector. #hygiene"
      category: rule
      days_ago: 39
    - text: "In a power cut the [[Cold store]] stays safe for about five hours, provided that the door stays shut."
      category: lesson
      days_ago: 33
    - text: "Packing benches and scales are washed and sanitised after every shift, and the cleaning sheet is signed. #hygiene"
      category: rule
      days_ago: 30
    - text: "The packing line fills about 140 boxes an hour with four packers. Heavy roots go in first and leaves last."
      category: config
      days_ago: 26
    - text: "Celery is a listed allergen. It is packed at the end of the line with separate gloves. #hygiene"
      category: rule
      days_ago: 22
    - text: "Calibrate the temperature probes each quarter in a jug of iced water, and replace any that is off by more than half a degree. #sensors"
      category: howto
      days_ago: 18
    - text: "Surplus produce leaves the [[Cold store]] on Friday afternoon for the Eastgate food bank. What is spoiled is composted."
      category: decision
      days_ago: 11
    - text: "The label printer on the packing line jams when its rolls have been stored in the cold. Keep them in the office."
      category: lesson
      days_ago: 6
    - text: "The door seal of the [[Cold store]] is torn at the bottom corner. [[Northside Cooling]] will fit a new one on their next visit."
      category: todo
      days_ago: 2

- topic: support
  lane: helpdesk
  notes:
    - text: "The [[Order cutoff]] for changing or skipping a box is Sunday at 18:00."
      category: policy
      days_ago: 90
      slot: order.cutoff
    - text: "The [[Order cutoff]] for changing or skipping a box is Sunday at 22:00."
      category: policy
      days_ago: 27
      slot: order.cutoff
    - text: "The footer links to the allergen list."
      category: policy
      days_ago: 80
    - text: "If an item is damaged or missing, credit it at once without asking for a photo. Refunds above £30 need approval from [[Priya]]."
      category: policy
      days_ago: 80
      pinned: true
    - text: "Customers can pause their subscription for a holiday for up to twelve weeks, from the Deliveries page of their account."
      category: policy
      days_ago: 75
    - text: "Anyone who asks to cancel is cancelled in the same reply. We may ask why, once, and we never make them phone."
      category: policy
      days_ago: 70
    - text: "Replies to customers are short and warm, use their first name, and say sorry once. Avoid \"we apologise for any inconvenience\"."
      category: preference
      days_ago: 66
    - text: "A customer can list up to three dislikes. Those items are replaced with something of the same value."
      category: policy
      days_ago: 62
    - text: "The [[Helpdesk]] is staffed from 08:00 to 17:00 on weekdays, and we aim to answer every customer within four working hours."
      category: config
      days_ago: 57
    - text: "When a whole box goes missing, offer the customer a redelivery on the next day or a full refund, whichever they prefer."
      category: policy
      days_ago: 52
    - text: "Any customer complaint about illness, an allergic reaction or a foreign object goes straight to [[Odile]], with the batch number. The assistant does not answer it."
      category: policy
      days_ago: 47
    - text: "To change a customer's address, check the new postcode against the delivery area first, and tell them if their delivery day will change."
      category: howto
      days_ago: 43
    - text: "Most \"I can't log in\" tickets come from customers who signed up with another email address. Search the [[Helpdesk]] by postcode."
      category: lesson
      days_ago: 38
    - text: "The Little Acorns nursery takes four large boxes every Tuesday, needs them before 09:00, and is invoiced monthly."
      category: customer
      days_ago: 34
    - text: "Mr Abara at Weir Cottages is hard of hearing and has no computer. He changes his order by text message."
      category: customer
      days_ago: 31
    - text: "A slug or a little soil in the box is normal for organic produce. Explain that kindly, and credit the item if the customer is upset."
      category: policy
      days_ago: 24
    - text: "Students and customers on income support get 15% off any box. We take their word for it."
      category: policy
      days_ago: 16
    - text: "Complaints about limp carrots usually come from storing them loose. Tell customers to cut off the tops and keep them in a closed tub in the fridge."
      category: lesson
      days_ago: 9
    - text: "The Copper Kettle café has complained twice about late deliveries. Another late one gets a free week and a call from [[Marek]]."
      category: customer
      days_ago: 4
    - text: "Customers who miss the [[Order cutoff]] can give that week's box to the food bank and get half of its price back as credit."
      category: policy
      days_ago: 1

- topic: driverapp
  lane: ide
  notes:
    - text: "The [[Driver app]] is written in Kotlin for Android only, since the company supplies the phones."
      category: decision
      days_ago: 77
    - text: "The [[Driver app]] must work for a whole round with no signal. It downloads the route at the depot and queues every update on the phone. #offline"
      category: rule
      days_ago: 72
    - text: "Drivers' phones run version 2.8 of the [[Driver app]]."
      category: config
      days_ago: 67
      slot: app.version
    - text: "Drivers' phones run version 3.1 of the [[Driver app]], which adds barcode scanning of boxes."
      category: config
      days_ago: 5
      slot: app.version
    - text: "Polling GPS every second emptied the phone's battery by noon. The app now asks for a location every 20 seconds while moving."
      category: lesson
      days_ago: 61
    - text: "Doorstep photos are shrunk to 1,280 pixels on the phone and uploaded only when it has a good connection. #offline"
      category: config
      days_ago: 56
    - text: "Drivers wear gloves, so buttons in the [[Driver app]] are at least 64 dp tall and nothing depends on a swipe."
      category: preference
      days_ago: 50
    - text: "Android's battery saver killed the app's background sync. It now runs as a foreground service for the length of the round. #offline"
      category: lesson
      days_ago: 45
    - text: "To release the [[Driver app]], push a tag that starts with `app-`. The build goes to one driver's phone for a day before the others get it."
      category: howto
      days_ago: 41
    - text: "The app hands turn-by-turn navigation to the phone's own maps application. We will not build our own."
      category: decision
      days_ago: 35
    - text: "Stops were marked as delivered twice when the app retried after a timeout. Each tap now has its own id, and the server ignores repeats. #offline"
      category: lesson
      days_ago: 32
    - text: "Crashes in the [[Driver app]] are reported to [[Sentry]] with the round number but no customer details."
      category: config
      days_ago: 28
    - text: "The app's screen locks while the van is moving faster than 10 km/h."
      category: rule
      days_ago: 23
    - text: "The phone camera cannot read box barcodes on dark mornings, so the scanner screen switches the torch on before sunrise."
      category: lesson
      days_ago: 17
    - text: "The server supports the current and the previous version of the [[Driver app]]. Older ones are told to update at sign-in."
      category: config
      days_ago: 10
    - text: "Drivers asked for the app to show gate codes and \"dog in garden\" warnings in large type before they get out of the van."
      category: todo
      days_ago: 3

- topic: marketing
  lane: team-chat
  notes:
    - text: "The [[Newsletter]] goes out on Friday at 16:00."
      category: config
      days_ago: 83
      slot: newsletter.day
    - text: "The [[Newsletter]] goes out on Thursday at 07:30, which raised its open rate from 41% to 52%."
      category: config
      days_ago: 14
      slot: newsletter.day
    - text: "Each [[Newsletter]] has next week's box contents, one recipe and one piece of news from a grower, in under 400 words."
      category: preference
      days_ago: 78
    - text: "Our marketing never calls food \"clean\", \"guilt-free\" or a \"superfood\", and makes no health claims. #brand"
      category: rule
      days_ago: 71
    - text: "The brand colours are beetroot red and leaf green, and headings are set in Fraunces. #brand"
      category: config
      days_ago: 64
    - text: "The referral scheme gives £10 of credit to both people once the new customer has had a second box. #campaign"
      category: decision
      days_ago: 60
    - text: "Instagram adverts cost £46 for each subscriber who stayed three months. Leaflets on streets where we already deliver cost £11. #campaign"
      category: lesson
      days_ago: 55
    - text: "The half-price first box campaign brought 220 sign-ups, but four in five left within a month. We will not repeat it. #campaign"
      category: lesson
      days_ago: 51
    - text: "Photograph the produce in daylight on the packing bench, soil and all. [[Priya]] does not want stock photos in any marketing. #brand"
      category: preference
      days_ago: 48
    - text: "Recipes in the [[Newsletter]] serve four, take under 40 minutes, and need nothing beyond the box and a normal cupboard."
      category: rule
      days_ago: 42
    - text: "Marketing email is sent from news.larkspur.example, so that a spam complaint cannot hurt the delivery of receipts."
      category: config
      days_ago: 37
    - text: "The most clicked recipe so far is the miso roasted cabbage, followed by the beetroot brownies."
      category: lesson
      days_ago: 30
    - text: "We take a stall at the farmers' market on the first Saturday of each month. It brings about 18 new subscribers a time. #campaign"
      category: decision
      days_ago: 26
    - text: "Readers who have not opened the [[Newsletter]] for six months get one last email and are then taken off the list."
      category: rule
      days_ago: 20
    - text: "The blog post on what is in season each month brings more search traffic than the rest of the website together."
      category: lesson
      days_ago: 15
    - text: "[[Priya]] is planning a spring open day at [[Hollow Oak Farm]] for subscribers, with 80 places and a tractor ride. #campaign"
      category: todo
      days_ago: 7
    - text: "The win-back email goes to former subscribers eight weeks after they leave, and offers a free loaf rather than a discount. #campaign"
      category: decision
      days_ago: 1

- topic: security
  lane: ide
  notes:
    - text: "Customers' names, addresses and gate codes never go into logs, error reports or chat. Refer to a customer by account number. #privacy"
      category: rule
      days_ago: 85
      pinned: true
    - text: "Shared passwords and API keys live in the team's [[Bitwarden]] vault, never in the repository."
      category: rule
      days_ago: 79
    - text: "Staff accounts need two-factor authentication, and administrators must use a hardware security key."
      category: rule
      days_ago: 74
    - text: "A request to delete personal data is completed within 30 days. Invoices are kept for six years, with the name removed. #privacy"
      category: policy
      days_ago: 68
    - text: "Doorstep photos are deleted after 90 days. #privacy"
      category: config
      days_ago: 63
      slot: photos.retention
    - text: "Doorstep photos are deleted after 21 days, since no delivery has been disputed later than that. #privacy"
      category: config
      days_ago: 18
      slot: photos.retention
    - text: "SSH to the servers is possible only over the [[WireGuard]] VPN, with keys. Password login is switched off."
      category: config
      days_ago: 59
    - text: "A bot tried 30,000 leaked passwords against customer accounts in one night. Sign-in is now limited to five attempts per account in 15 minutes. #incident"
      category: lesson
      days_ago: 53
    - text: "When someone leaves, disable their single sign-on account, remove their [[WireGuard]] key, and change the shared passwords that they could see."
      category: howto
      days_ago: 47
    - text: "TLS certificates renew automatically through Let's Encrypt, and a monitor warns when one has less than 14 days left."
      category: config
      days_ago: 43
    - text: "A supplier's request to change bank details must be confirmed by phoning the number that we already hold. We had one such phishing email in autumn."
      category: rule
      days_ago: 37
    - text: "A personal data breach must be reported to the regulator within 72 hours. [[Ines]] is our data protection contact. #privacy"
      category: policy
      days_ago: 31
    - text: "The website uses cookieless analytics and no advertising trackers, so it needs no consent banner. #privacy"
      category: decision
      days_ago: 24
    - text: "To answer a customer's request for a copy of their data, run `manage.py export_customer` and send the link, which expires in seven days. #privacy"
      category: howto
      days_ago: 19
    - text: "The penetration test found that invoice PDFs could be fetched by guessing their number. Downloads now check who owns the invoice."
      category: lesson
      days_ago: 12
    - text: "API keys for outside services are rotated every six months, in March and September."
      category: config
      days_ago: 5

- topic: team
  lane: team-chat
  notes:
    - text: "[[Priya]] founded Larkspur, a vegetable box scheme with about 1,300 subscribers, and looks after money and marketing."
      category: person
      days_ago: 90
    - text: "[[Tomas]] is the developer of the [[Storefront]] and the billing code. He does not work on Wednesdays."
      category: person
      days_ago: 90
    - text: "[[Ines]] looks after the servers, the database and security. She works remotely from Porto and visits once a quarter."
      category: person
      days_ago: 89
    - text: "[[Marek]] manages the depot and the drivers. He starts at 05:00 and is not to be booked for meetings after 14:00."
      category: person
      days_ago: 89
    - text: "[[Odile]] buys from the growers, plans what goes in each box, and is responsible for food safety."
      category: person
      days_ago: 88
    - text: "[[Sam]] joined the team to run the [[Helpdesk]], and is learning Kotlin to help with the [[Driver app]]."
      category: person
      days_ago: 44
    - text: "The team's stand-up meeting is at 09:00 every weekday."
      category: config
      days_ago: 82
      slot: team.standup
    - text: "The team's stand-up meeting is at 09:30 on Mondays and Thursdays. On other days we post a written update."
      category: config
      days_ago: 23
      slot: team.standup
    - text: "Everyone has 28 days of holiday a year. Ask two weeks ahead, and [[Tomas]] and [[Ines]] should not be away together."
      category: policy
      days_ago: 76
    - text: "[[Priya]] likes a written proposal of one page before a meeting, with the recommendation at the top."
      category: preference
      days_ago: 69
    - text: "Staff expenses under £100 need no approval. Photograph the receipt and submit it by the 25th to be repaid with that month's salary."
      category: policy
      days_ago: 62
    - text: "Every new colleague spends their first week packing boxes and riding along on a van, whatever their job."
      category: policy
      days_ago: 56
    - text: "The team retrospective is on the last Thursday of the month, followed by lunch cooked from the leftovers."
      category: config
      days_ago: 49
    - text: "Each employee has £600 a year for books, courses and conferences, and a free medium box every week."
      category: policy
      days_ago: 40
    - text: "[[Ines]] keeps her mornings free of meetings for focused work, and would rather get a message than a call."
      category: preference
      days_ago: 33
    - text: "We will hire a second part-time packer in spring rather than use agency staff again."
      category: decision
      days_ago: 21
    - text: "[[Tomas]] is on call this week, with [[Marek]] as the backup for the depot."
      category: config
      days_ago: 8
      slot: team.oncall
    - text: "[[Ines]] is on call this week, with [[Marek]] as the backup for the depot."
      category: config
      days_ago: 1
      slot: team.oncall

- topic: storefront
  lane: ide
  notes:
    - text: "The [[Storefront]] renders its pages on the server and uses htmx. We dropped the React prototype because it doubled the work for each form."
      category: decision
      days_ago: 81
    - text: "Every page of the [[Storefront]] must work with a keyboard and a screen reader, with a text contrast of at least 4.5 to 1. #accessibility"
      category: rule
      days_ago: 73
    - text: "Asking for the postcode on the first page of sign-up, rather than the last, raised completed sign-ups by a fifth."
      category: lesson
      days_ago: 66
    - text: "Seven in ten visits to the website come from phones, so design each page at 390 pixels wide first."
      category: config
      days_ago: 58
    - text: "Safari's date picker ignores disabled days, so the page for skipping a week uses a list of buttons instead."
      category: lesson
      days_ago: 52
    - text: "Product pictures are served as WebP in three widths and loaded lazily below the first screen. #performance"
      category: config
      days_ago: 46
    - text: "A page of the [[Storefront]] may ship at most 60 KB of JavaScript and should show its main content within two seconds on 4G. #performance"
      category: rule
      days_ago: 39
    - text: "Dragging vegetables to swap them was unusable with a screen reader. Each item now has a plain Swap button. #accessibility"
      category: lesson
      days_ago: 34
    - text: "Search in the shop knows synonyms, so that zucchini finds courgettes and rutabaga finds swede."
      category: config
      days_ago: 27
    - text: "Form errors appear beside the field, say how to put it right, and never clear what the customer typed. #accessibility"
      category: preference
      days_ago: 22
    - text: "The \"this week's box\" page was cached with one customer's dislikes for everybody. Cache only the fragments that are the same for all. #performance"
      category: lesson
      days_ago: 16
    - text: "Stylesheets are plain CSS with custom properties. There is no Tailwind and no build step."
      category: decision
      days_ago: 10
    - text: "The checkout button is hidden behind the keyboard on small iPhones when the voucher field has focus."
      category: todo
      days_ago: 2
    - text: "Product photos are served as JPEG."
      category: config
      days_ago: 48
    - text: "Product photos are served as WebP."
      category: config
      days_ago: 6
    - text: "The allergen list is linked in the footer."
      category: policy
      days_ago: 5
