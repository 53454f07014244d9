language: en
notes:
  - Crumb & Kettle is a bakery and cafe at 41 Tay Street, Dunedin, owned by Moana.
  - Open Tuesday to Saturday, 7am to 3pm.
  - Custom cakes need five days' notice and a 50% deposit.
  - Cake prices are $65 for 6-inch, $95 for 8-inch and $140 for 10-inch.
  - Deposits are refunded only when the order is cancelled at least 72 hours before pickup.
  - The kitchen handles nuts and wheat on shared benches, so we never describe anything as nut-free or gluten-free.
  - Delivery is $12 within 8 km, and we do not go further.
  - Flour comes from Taieri Mills; order by Wednesday noon for Friday delivery, ten sacks minimum.
  - Wholesale customers get 25% off and pay on the 20th of the following month.
  - Harbour View Hotel takes 40 croissants every morning we are open; the contact is Stefan.
  - Instagram posts are short, have no emojis and end with the tag crumbandkettle.
  - Leftover bread goes to the night shelter and is never discounted.
  - The accountant is Priya Nand, who files GST every two months.
  - The shop lease is up for renewal on 1 April.
  - We aim for ingredients to cost no more than 28% of the selling price.
  - Closed from 24 December to 9 January.
conversations:
  - - user: "help me think about staffing. Liam is still at school so he can only do Saturdays. Aroha and I are the only ones trained on the ovens."
    - assistant: "Then you or Aroha must be on every early shift, with Liam on the counter on Saturdays."
    - user: "yep. and Jess does front of house but never Thursdays, she has her polytech class"
    - assistant: "So Thursday's counter is the gap to fill."
  - - user: "chiller is sitting at 7 degrees"
    - assistant: "That's too warm for cream. Move the stock, then check the door seal and the condenser."
    - user: "Gav from Southern Cool came and replaced the fan, with a 12 month warranty on the repair."
    - assistant: "Good. Keep his invoice for the warranty."
  - - user: "what did we take last mothers day"
    - assistant: "I have no sales figures for that day. Your till reports should have them."
  - - user: "got a 2 star review about a dry scone, fuming"
    - assistant: "That stings. Do you want to answer it?"
    - user: "yes. My rule with complaints is apologise once, never argue, and invite them in for a coffee on us."
    - assistant: "'Sorry your scone wasn't up to scratch. Come in and have a coffee on us.'"
  - - user: "how many 90g buns from 5kg of dough"
    - assistant: "55, with a little left over."
    - user: "ta. The deck oven fits 24 loaves at a time and each bake takes 45 minutes. We tried doughnuts last winter and lost money, never frying anything again."
    - assistant: "Understood, no more doughnuts."
turns:
  - {say: "who was the fridge guy", needs: ["Gav from Southern Cool came and replaced the fan, with a 12 month warranty on the repair."]}
  - {say: "whats the cutoff for the mill", needs: ["Flour comes from Taieri Mills; order by Wednesday noon for Friday delivery, ten sacks minimum."]}
  - {say: "when does our tenancy roll over", needs: ["The shop lease is up for renewal on 1 April."]}
  - {say: "whats the hotel's standing order", needs: ["Harbour View Hotel takes 40 croissants every morning we are open; the contact is Stefan."]}
  - {say: "name of the woman who does our tax", needs: ["The accountant is Priya Nand, who files GST every two months."]}
  - {say: "what terms do we give trade accounts", needs: ["Wholesale customers get 25% off and pay on the 20th of the following month."]}
  - {say: "when are we back after xmas", needs: ["Closed from 24 December to 9 January."]}
  - {say: "reply to this: 'Hi! could I get an 8 inch birthday cake for the day after tomorrow, and how much?'", needs: ["Custom cakes need five days' notice and a 50% deposit.", "Cake prices are $65 for 6-inch, $95 for 8-inch and $140 for 10-inch."]}
  - {say: "do next weeks roster", needs: ["Liam is still at school so he can only do Saturdays.", "Aroha and I are the only ones trained on the ovens.", "Jess does front of house but never Thursdays, she has her polytech class", "Open Tuesday to Saturday, 7am to 3pm."]}
  - {say: "caption for a pic of the new rhubarb danish", needs: ["Instagram posts are short, have no emojis and end with the tag crumbandkettle."]}
  - {say: "a mum's asking if the brownie is safe for her kid with a peanut allergy, theres none in the recipe", needs: ["The kitchen handles nuts and wheat on shared benches, so we never describe anything as nut-free or gluten-free."]}
  - {say: "the new pie costs me 2.40 to make. price it", needs: ["We aim for ingredients to cost no more than 28% of the selling price."]}
  - {say: "someone on google says we were slow and the flat white was cold. answer them", needs: ["My rule with complaints is apologise once, never argue, and invite them in for a coffee on us."]}
  - {say: "need 96 sourdough out by 6am for the market, work backwards for me", needs: ["The deck oven fits 24 loaves at a time and each bake takes 45 minutes."]}
  - {say: "lady's pulled out of tomorrow's cake and wants her money back", needs: ["Deposits are refunded only when the order is cancelled at least 72 hours before pickup."]}
  - {say: "brainstorm some new treats for the cold months", needs: ["We tried doughnuts last winter and lost money, never frying anything again."]}
  - {say: "write the find us section for the website", needs: ["Crumb & Kettle is a bakery and cafe at 41 Tay Street, Dunedin, owned by Moana.", "Open Tuesday to Saturday, 7am to 3pm."]}
  - {say: "20 loaves unsold at 2pm, what shall i do with them", needs: ["Leftover bread goes to the night shelter and is never discounted."]}
  - say: "can we do that?"
    before: [{user: "customer wants a platter dropped out at Mosgiel"}, {assistant: "That's roughly 15 km from central Dunedin."}]
    needs: ["Delivery is $12 within 8 km, and we do not go further."]
  - say: "could liam cover"
    before: [{user: "Aroha's off sick for wednesday's bake"}, {assistant: "Oh no. Do you need to find someone?"}]
    needs: ["Liam is still at school so he can only do Saturdays.", "Aroha and I are the only ones trained on the ovens."]
  - say: "will i have to pay for it again"
    before: [{user: "the chiller fan has stopped"}, {assistant: "Move anything perishable and call for a repair."}]
    needs: ["Gav from Southern Cool came and replaced the fan, with a 12 month warranty on the repair."]
  - say: "how much do i take off her today"
    before: [{user: "got a woman at the counter ordering a ten inch for next month"}, {assistant: "Lovely. Do you have the flavour and date?"}]
    needs: ["Cake prices are $65 for 6-inch, $95 for 8-inch and $140 for 10-inch.", "Custom cakes need five days' notice and a 50% deposit."]
  - {say: "sweet as, thanks", needs: []}
  - {say: "what does autolyse actually do to dough", needs: []}
  - {say: "425f in celsius", needs: []}
  - {say: "are croissants really from austria", needs: []}
  - {say: "difference between margin and markup", needs: []}
  - {say: "my feet are killing me, what a day", needs: []}
  - {say: "how do i merge two pdfs", needs: []}
  - {say: "did marie antoinette actually say let them eat cake", needs: []}
  - {say: "who owns instagram", needs: []}
  - {say: "how many players in a netball team", needs: []}
  - {say: "spell the word for a person who runs a restaurant, is there an n", needs: []}
  - {say: "why does a kettle get loud before it boils", needs: []}
  - {say: "what causes the southern lights", needs: []}
  - {say: "baking soda vs baking powder, chemically", needs: []}
  - {say: "help my niece with this: solve 3x + 7 = 25", needs: []}
  - {say: "whats hotel california about", needs: []}
  - say: "thats work done. how long can a whale hold its breath"
    before: [{user: "flour order's gone in"}, {assistant: "Great, one less thing."}]
    needs: []
  - say: "and swiss?"
    before: [{user: "what makes a meringue italian"}, {assistant: "Hot sugar syrup is poured into the whites as they whip."}]
    needs: []
