# A model-written sample: what each lane asks in a week. Every line becomes a real recall.
- lane: ide
  space: sample
  hours: [9, 17]
  queries:
    - Write a migration that adds a required column to the deliveries table
    - How do I get a copy of the database on my laptop?
    - Why is the billing run deadlocking?
    - Roll back the release that just went out
    - Add a handler for the Stripe payment webhook
    - Rename this variable
    - Which Python version do we run?
    - The checkout page feels heavy on mobile, what is our JavaScript budget?
    - Add an index on the subscriptions table
    - How should I store the price of an extra?
    - The driver app loses updates when there is no signal
    - Can I deploy on Friday afternoon?
    - Log the customer's address when geocoding fails
    - How many connections does PgBouncer allow?
    - Explain the borrow checker in Rust
    - Why did the box editing page time out on Sunday?
    - How do I release a new version of the Android app?
    - The browser tests are flaky in CI again
    - Restore the database to yesterday at noon
    - Make the swap control usable with a screen reader
    - What happens after a card payment fails?
    - Where do API keys go?
    - The barcode scanner crashes on one phone
    - Should the new report query the primary or the replica?
- lane: team-chat
  space: sample
  hours: [8, 18]
  queries:
    - Who supplies our eggs now?
    - When does the newsletter go out?
    - What worked better, leaflets or Instagram?
    - How do I reach Gwen about the salad order?
    - When is stand-up?
    - Who won the snooker last night?
    - What do we put in the boxes in the hungry gap?
    - How do I claim expenses?
    - Draft a recipe for the celeriac in next week's box
    - Can I book a meeting with Marek at four?
    - What does the medium box cost?
    - Someone emailed new bank details for the orchard, can I update them?
    - Will we have enough potatoes this winter?
    - How does the referral scheme work?
    - What replaced the spinach in next week's box?
    - Who is on call?
    - How much holiday do I get?
    - What did we decide to spend the marketing budget on?
- lane: helpdesk
  space: sample
  hours: [8, 17]
  queries:
    - My tomatoes arrived squashed, can I get my money back?
    - We are away for three weeks, can I pause the box?
    - I can't log in to my account
    - Until when can I change this week's order?
    - There was a slug in my lettuce
    - Please cancel my subscription
    - I'm moving house next month, how do I change my address?
    - Do you have a student discount?
    - I never want beetroot again
    - My box did not turn up today
    - Why was I charged twice?
    - The carrots went bendy after two days
    - Please delete all the data you hold about me
    - How long is a gift voucher valid?
    - Is everything really organic?
    - What should I do with the empty boxes?
    - Do you deliver to villages 30 km away?
    - What happens if I am not at home for the delivery?
    - My son had an allergic reaction after eating the celery
    - Can I pay by Direct Debit?
    - When will my card be charged?
- lane: dispatch
  space: sample
  hours: [5, 13]
  queries:
    - It is freezing, how far can the vans go today?
    - Mill Lane is under water, which way round?
    - The compressor has tripped
    - A van broke down with 30 stops left
    - What temperature should the cold store be at?
    - Can we add ten more stops to this round?
    - Where do the tomatoes get stored?
    - The label printer is jamming again
    - When does the nursery need its boxes?
    - The power is off, how long will the cold store hold?
    - Which van is going to the garage?
    - Where does the surplus go on Friday?
    - Why did the temperature alarm go off at night?
    - How do we deliver to the old town?
    - What is the wifi password in the cold store?
    - What is the wifi password in the cold store?
    - What is the wifi password in the cold store?
# Starved on purpose: this lane asks a space that nobody writes to.
- lane: nightly-report
  space: sample/reports
  hours: [1, 4]
  queries:
    - Which payments failed and when are they retried?
    - Which vans are available for tomorrow's rounds?
    - Did the database backup run?
    - Which growers deliver tomorrow?
    - Were there temperature alarms in the cold store?
    - Which customers complained more than once?
    - Are any certificates about to expire?
    - Who is on call tonight?
    - Which roads are closed tomorrow?
    - What is still to do on the driver app?
    - How much surplus produce is left?
    - Which saved cards expire soon?
    - What was deployed today?
    - Is any produce running short this season?
    - Who is on holiday tomorrow?
    - When is the next newsletter due?
    - Do the Stripe payouts match the invoices?
    - Were there slow database queries today?
    - Are the temperature probes due for calibration?
    - Are any data deletion requests overdue?
    - Which customers need an early delivery?
