# A model-written sample: what followed some queries of turns.yaml. A reply follows the week's last such turn,
# and so does a verdict, which is on the block's likeliest memory. With `always` it is on each whole block.
We are away for three weeks, can I pause the box?:
  reply: Yes. You can pause your subscription for up to twelve weeks, from the Deliveries page of your account.
  verdict: helped
Do you have a student discount?:
  reply: We do. Students get 15% off any box, and we take your word for it.
How long is a gift voucher valid?:
  reply: Twelve months, and it can pay for boxes and extras.
There was a slug in my lettuce:
  reply: Sorry about the surprise! I have passed this on to the team.
Can I deploy on Friday afternoon?:
  reply: Only until 15:00, and never while vans are being loaded between 05:00 and 07:00.
Add an index on the subscriptions table:
  reply: I am drafting that for you, and will post the diff shortly.
How much holiday do I get?:
  verdict: wrong
  note: It went up to 30 days this year.
Who supplies our eggs now?:
  reply: Five Gates Farm, 150 dozen a week, since Dunmore Poultry sold its flock.
How do I claim expenses?:
  reply: Photograph the receipt and submit it by the 25th. Under £100 it needs no approval.
Where does the surplus go on Friday?:
  reply: To the Eastgate food bank, in the afternoon. What is spoiled is composted.
What is the wifi password in the cold store?:
  verdict: irrelevant
  always: true
