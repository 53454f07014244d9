# A model-written sample. Larkspur, its people, customers and suppliers are fiction.

- name: slow-sunday-checkout
  lane: ide
  days_ago: 2
  messages:
    - role: user
      name: Tomas
      content: "The box editing page timed out for a lot of customers on Sunday evening. Can you find out why from the database side?"
    - role: assistant
      content:
        - {type: text, text: "I'll look at how many clients were waiting for a database connection during the rush."}
        - {type: tool_use, id: toolu_sample_run_sql, name: run_sql, input: {"query": "select max(cl_waiting), max(maxwait) from pgbouncer_samples where day = 'sunday'"}}
    - role: user
      content:
        - {type: tool_result, tool_use_id: toolu_sample_run_sql, content: "max_waiting: 212, max_wait_seconds: 14"}
    - role: assistant
      content: "At 21:40 there were 212 clients queuing in PgBouncer, some for 14 seconds. Postgres itself was at only 35% CPU, so the connection pool was the bottleneck, not the queries."
    - role: user
      name: Tomas
      content: "Why are the connections held so long? Those queries are tiny."
    - role: assistant
      content:
        - {type: text, text: "I'll check what happens inside the transaction that saves a swap."}
        - {type: tool_use, id: toolu_sample_read_file, name: read_file, input: {"path": "shop/boxes/swap.py"}}
    - role: user
      content:
        - {type: tool_result, tool_use_id: toolu_sample_read_file, content: "with transaction.atomic(): box.swap(old, new); mailer.send_confirmation(box)"}
    - role: assistant
      content: "The swap view sends its confirmation email inside the database transaction, so each connection is held for the 600 ms that the mail server takes. Moving the email to `on_commit` frees the connection after about 15 ms."
    - role: user
      name: Tomas
      content: "Do that, and ask Ines to raise the pool size as well in case next Sunday is busier."

- name: postgres-upgrade
  lane: team-chat
  days_ago: 20
  messages:
    - role: user
      name: Ines
      content: "I want to upgrade Postgres on Saturday night. How much downtime should I announce?"
    - role: assistant
      content: "In the rehearsal on a copy, `pg_upgrade --link` took 50 seconds and rebuilding the statistics took six minutes. Announcing a 20-minute maintenance window leaves room to check the result."
    - role: user
      name: Ines
      content: "What is my way back if the new version misbehaves?"
    - role: assistant
      content: "With `--link` the old cluster cannot be started again once the new one has run. Stop the read replica before the upgrade and leave it on the old version, so that it can be promoted if needed."
    - role: user
      name: Ines
      content: "Good. PostGIS has to be at the same version on both sides first, that caught me out last time."

- name: double-charge
  lane: ide
  days_ago: 28
  messages:
    - role: user
      name: Priya
      content: "Customers are writing in to say that they were charged twice last night. How many are affected?"
    - role: assistant
      content: "Forty-one customers have two successful card charges for the same invoice, £812 in total. The billing run was restarted by a deploy at 19:12, after it had charged them but before it had saved the results."
    - role: user
      name: Priya
      content: "Refund every duplicate charge today and add five pounds of credit as an apology."
    - role: assistant
      content: "All 41 refunds are submitted and the credit is on their accounts. Card refunds take five to ten days to show on a bank statement, and the apology email says so."
    - role: user
      name: Tomas
      content: "I'll make the billing run commit after each invoice, so that a restart can only ever repeat one payment attempt."

- name: frosty-morning
  lane: dispatch
  days_ago: 3
  messages:
    - role: assistant
      content: "Good morning, Marek. It is minus four at the depot, and the van Turnip charged to only 61% overnight. Its village round of 104 km will not fit in that range."
    - role: user
      name: Marek
      content: "The charging cable was probably knocked loose again. Can another van take the villages?"
    - role: assistant
      content: "Swede is fully charged and has the short town round of 48 km. If the two vans swap rounds, both get back with more than 15% of their battery left."
    - role: user
      name: Marek
      content: "Swap them. And tell the drivers that Church Hill has not been gritted, so they should park at the bottom and walk the boxes up."
    - role: assistant
      content: "The rounds are swapped and both drivers have the warning about the ice. The nine customers on Church Hill have been told that their delivery may be half an hour late."

- name: next-weeks-box
  lane: team-chat
  days_ago: 4
  messages:
    - role: user
      name: Odile
      content: "Brightwater lost their spinach to downy mildew. What can go in next week's boxes instead?"
    - role: assistant
      content: "Hollow Oak Farm has cavolo nero at £2.10 a kilo and enough for every box, but kale has been in for three weeks running. Brightwater can cut 180 kg of rainbow chard, which covers the medium and large boxes."
    - role: user
      name: Odile
      content: "Take the chard for those, and give the small boxes a January King cabbage."
    - role: assistant
      content: "That makes the medium box potatoes, carrots, onions, chard, leeks, a crown prince squash and mushrooms. The produce costs £9.40, which is 20p under the target."
    - role: user
      name: Odile
      content: "Spend the difference on a bulb of garlic. People always ask for more garlic."

- name: missing-box
  lane: helpdesk
  days_ago: 5
  messages:
    - role: user
      name: Sam
      content: "Account 2817 says that their box never arrived on Tuesday, but the driver marked it as delivered. What do we know?"
    - role: assistant
      content: "The doorstep photo shows a green door with the number 14, and the customer lives at 41 in the same street. The box was most likely left at the wrong house."
    - role: user
      name: Sam
      content: "That's the second time on Albion Terrace. The customer would like a replacement rather than a refund."
    - role: assistant
      content: "A replacement box is booked for tomorrow morning at no charge. I added \"red door, opposite the postbox\" to the customer's delivery instructions."
    - role: user
      name: Sam
      content: "Let the neighbour keep the first box, and put a leaflet through their door."

- name: warm-cold-store
  lane: dispatch
  days_ago: 9
  messages:
    - role: user
      name: Marek
      content: "The temperature alarm woke me at two this morning. What happened in the cold store?"
    - role: assistant
      content: "All six probes rose together from 3 °C to 9 °C between 00:40 and 02:00, while the compressor ran without a break. That pattern points to an iced-up evaporator rather than an open door."
    - role: user
      name: Marek
      content: "You're right, the coil was a block of ice. The engineer says that the defrost heater had burnt out, and he has replaced it."
    - role: assistant
      content: "The produce was above 8 °C for 55 minutes, well within the four hours that the food safety plan allows. I recorded the excursion in the temperature log."
    - role: user
      name: Odile
      content: "I checked the salad and it is fine, but we'll pack that batch first to be safe."

- name: scanner-crash
  lane: ide
  days_ago: 6
  messages:
    - role: user
      name: Sam
      content: "The driver app crashes on one of the phones whenever the barcode scanner opens. The other three phones are fine."
    - role: assistant
      content: "The stack trace shows a SecurityException from the camera. On that phone the camera permission was granted \"only this time\", and the scanner screen assumes that it still has it."
    - role: user
      name: Sam
      content: "So the app should check the permission every time the scanner opens, not only at sign-in?"
    - role: assistant
      content: "Yes. I added the check, and a way to type the last four digits of the barcode, so that a driver can finish the round even with a broken camera."
    - role: user
      name: Tomas
      content: "Ship it as a patch release of the app on Monday, when no vans are out."

- name: january-campaign
  lane: team-chat
  days_ago: 7
  messages:
    - role: user
      name: Priya
      content: "We have £1,500 for marketing in the new year. Where would it bring the most subscribers?"
    - role: assistant
      content: "Leaflets have been our cheapest channel by far. There are 38 streets where we already have three or more customers, about 4,200 homes, and printing and delivering leaflets to them would cost around £640."
    - role: user
      name: Priya
      content: "Do the leaflets, with a different QR code for each neighbourhood so that we can see what works."
    - role: assistant
      content: "For the remaining money, doubling the referral reward for two weeks should bring about 40 new subscribers, going by last spring's campaign."
    - role: user
      name: Priya
      content: "Agreed, but no dieting or detox angle in the copy. The headline should be about eating with the seasons."

- name: lost-phone
  lane: team-chat
  days_ago: 11
  messages:
    - role: user
      name: Marek
      content: "One of the drivers left the work phone on a garden wall and it's gone. What data was on it?"
    - role: assistant
      content: "The phone held that day's round only: 74 names and addresses and six gate codes. Its storage is encrypted and it locks after one minute."
    - role: user
      name: Ines
      content: "I have wiped the phone remotely and revoked its access token. It made no requests after it was lost."
    - role: assistant
      content: "Because the data was encrypted and shows no sign of access, the incident goes in our breach register but need not be reported to the regulator."
    - role: user
      name: Ines
      content: "Tell the six customers with gate codes anyway, so that they can change them if they want to."

- name: flaky-pipeline
  lane: ide
  days_ago: 13
  messages:
    - role: user
      name: Tomas
      content: "The CI pipeline on main has failed three times this week in the browser tests, and it passes when I rerun it."
    - role: assistant
      content: "All three failures click the Confirm button while the page is still being swapped. The test waits a fixed 200 ms, which is too short when the CI runner is busy."
    - role: user
      name: Tomas
      content: "I don't want automatic retries in CI, they only hide this kind of thing."
    - role: assistant
      content: "I replaced the eleven fixed sleeps with waits for the element that should appear. The browser tests passed fifty runs in a row and now finish 40 seconds sooner."

- name: holiday-rota
  lane: team-chat
  days_ago: 1
  messages:
    - role: user
      name: Priya
      content: "Who on the team is away next month? I need to plan the rota."
    - role: assistant
      content: "Tomas is on holiday for the second week, Odile is at the growers' conference for two days in the third, and Sam has asked for the last Friday off."
    - role: user
      name: Priya
      content: "Approve Sam's day off. I'll cover the helpdesk myself, it does me good to read the tickets."
    - role: user
      name: Ines
      content: "I can take Tomas's on-call week if he takes mine the month after, when I am moving house."
    - role: assistant
      content: "The rota is updated with that swap, and the team calendar shows who covers for whom."

- name: signup-page
  lane: ide
  days_ago: 16
  messages:
    - role: user
      name: Tomas
      content: "A blind customer told us that she could not finish signing up on the website. Can you go through the form?"
    - role: assistant
      content: "The three box sizes are clickable pictures with no role or label, so a screen reader skips them. The postcode error is shown only as a red border."
    - role: user
      name: Tomas
      content: "Make the box sizes real radio buttons, and keep the pictures as their labels."
    - role: assistant
      content: "They are radio buttons in a fieldset now, and the postcode error is a sentence that is announced when it appears. The whole sign-up form can be completed with the keyboard alone."
    - role: user
      name: Tomas
      content: "Add an accessibility check to the browser tests, and I'll ask her if she would try the page again."
