language: en
notes:
  - Lives in Headingley, Leeds.
  - Allergic to penicillin, came out in hives in 2019.
  - Son Kofi was born on 14 March 2017.
  - The boiler is a Worcester Greenstar 30i, serviced every October by Dunn & Sons.
  - Ward manager is Helen Prowse; leave requests go to her by email at least six weeks ahead.
  - Book club meets on the last Sunday of the month at Farah's.
  - Black bin goes out on Tuesday night, green bin every other Thursday.
conversations:
  - - user: "how do i get biro out of a tunic. just got off my third night on the cardiac ward and found a pen went through the wash"
    - assistant: "Dab it with alcohol hand gel, with a cloth underneath, then rinse cold and wash again. Don't tumble dry until the mark has gone. After three nights on the cardiac ward it can wait until you've slept."
    - user: "ta. I work nights Monday to Wednesday and sleep till about 3pm the day after each one. so it'll be thursday"
    - assistant: "Thursday is fine, just keep it away from heat."
  - - user: "need something for the school bake sale, easy as possible. Kofi can't have egg, it makes him sick for hours. and obviously he'll want one"
    - assistant: "Flapjacks: 250g oats, 125g butter, 125g brown sugar and three spoons of golden syrup, 20 minutes at 180C. There's no egg in them, so Kofi can have one."
    - user: "Our oven died in January and I haven't replaced it, we're on hob and air fryer only."
    - assistant: "Then make cornflake cakes. Melt 200g chocolate with a little butter, stir in 100g cornflakes and chill in paper cases."
  - - user: "whats 15% off 64 quid"
    - assistant: "That comes to £54.40."
    - user: "great, thats the school shoes sorted. he's a size 2 now!!"
    - assistant: "They do grow fast."
  - - user: "Is it worth getting a railcard? I never learned to drive so it's buses and trains for everything. We go down to my mum's in Leicester about once a month."
    - assistant: "Yes, a Family & Friends Railcard should pay for itself in a trip or two. It takes a third off your fare and 60% off a child's."
    - user: "ok bought it. It runs out on 9 June next year."
    - assistant: "Good. Keep it on your phone in case the conductor asks."
  - - user: "what did the dentist say about my filling last time"
    - assistant: "I don't have any record of a dentist visit or a filling. The surgery can read you their notes if you ring."
    - user: "never mind ill ring them"
  - - user: "help me word a text to my ex about swapping a weekend. Daniel has Kofi every other weekend, Friday teatime to Sunday at 5. I keep messages to him short and strictly about logistics or it turns into a row."
    - assistant: "How about: 'Hi Daniel, could we swap the weekend of the 12th for the 19th? Same times. Please let me know by Wednesday.'"
    - user: "perfect sent"
  - - user: "mum's 70 on the 2nd of November and I've no ideas. She's mad about her allotment but the arthritis in her hands is getting bad."
    - assistant: "Easy-grip tools, ratchet secateurs or a raised planter would all spare her hands. A framed photo of her on the allotment would be lovely too."
    - user: "My brother Yaw is already getting her the raised planter. i'll have a think"
    - assistant: "So the planter is taken. There's still time to decide."
  - - user: "recommend me a thriller for the bus. Nothing set in a hospital and nothing where a child gets hurt, I can't hack it."
    - assistant: "Try The Hunting Party by Lucy Foley: old friends, a snowed-in lodge and a body."
    - user: "Read that one already, and all the Richard Osmans."
    - assistant: "Then Magpie Murders by Anthony Horowitz, a mystery inside a mystery."
  - - user: "can you explain what a lifetime isa is"
    - assistant: "It's a savings account for a first home or retirement. You can put in up to £4,000 a year and the government adds 25%."
    - user: "hm. We rent and the landlord won't allow pets or holes in the walls, I'm sick of it. I've got £6,200 saved towards a deposit and can put away 250 a month."
    - assistant: "At £250 a month you'd get £750 a year in bonus. You need to open it before you turn 40."
  - - user: "did i ever tell you my library card number"
    - assistant: "No, I have no record of it. It should be printed under the barcode."
  - - user: "why do my shins hurt after jogging. I'm on week 4 of couch to 5k, aiming for the parkrun on 20 September."
    - assistant: "It's often from building up too fast or from worn shoes. Rest a few days and try grass, and get it looked at if one spot is sharply painful."
turns:
  - {say: "which antibiotic is it i react to? filling in a form", needs: ["Allergic to penicillin, came out in hives in 2019."]}
  - {say: "how much is in my house fund", needs: ["I've got £6,200 saved towards a deposit and can put away 250 a month."]}
  - {say: "when do i need to renew the train discount thing", needs: ["It runs out on 9 June next year."]}
  - {say: "who looks after our heating, cant find their card", needs: ["The boiler is a Worcester Greenstar 30i, serviced every October by Dunn & Sons."]}
  - {say: "remind me what present yaw bagsied", needs: ["My brother Yaw is already getting her the raised planter."]}
  - {say: "is it tonight the general rubbish gets put out", needs: ["Black bin goes out on Tuesday night, green bin every other Thursday."]}
  - {say: "what date's that race i'm training for", needs: ["I'm on week 4 of couch to 5k, aiming for the parkrun on 20 September."]}
  - {say: "give me a birthday cake recipe for my lad", needs: ["Kofi can't have egg, it makes him sick for hours.", "Our oven died in January and I haven't replaced it, we're on hob and air fryer only."]}
  - {say: "the plumber's offering tuesday 10am or friday 10am, pick one and write him a reply", needs: ["I work nights Monday to Wednesday and sleep till about 3pm the day after each one."]}
  - {say: "any decent swimming pools near me", needs: ["Lives in Headingley, Leeds."]}
  - {say: "plan us a day at whitby, how we get there and all", needs: ["I never learned to drive so it's buses and trains for everything.", "Lives in Headingley, Leeds."]}
  - {say: "tell daniel he forgot the PE kit AGAIN", needs: ["I keep messages to him short and strictly about logistics or it turns into a row."]}
  - {say: "Out of hours doc gave me co-amoxiclav for my sinuses. with food or without?", needs: ["Allergic to penicillin, came out in hives in 2019."]}
  - {say: "i want to put up a big mirror and some shelves in the lounge, what do i need to buy", needs: ["We rent and the landlord won't allow pets or holes in the walls, I'm sick of it."]}
  - {say: "my turn to choose a novel, give me three", needs: ["Nothing set in a hospital and nothing where a child gets hurt, I can't hack it.", "Read that one already, and all the Richard Osmans."]}
  - {say: "draft an email asking for feb half term off", needs: ["Ward manager is Helen Prowse; leave requests go to her by email at least six weeks ahead."]}
  - {say: "christmas present for mum, under 30 quid, go", needs: ["She's mad about her allotment but the arthritis in her hands is getting bad."]}
  - {say: "fancy doing myself a roast chicken on sunday, talk me through it", needs: ["Our oven died in January and I haven't replaced it, we're on hob and air fryer only."]}
  - say: "what model have i got though"
    before: [{user: "no hot water and theres a light flashing on the boiler"}, {assistant: "What the light means depends on the model. Is there a code on the display?"}]
    needs: ["The boiler is a Worcester Greenstar 30i, serviced every October by Dunn & Sons."]
  - say: "would he be ok with the second one"
    before: [{user: "Kofi's been invited for tea, they're doing either fish fingers or quiche"}, {assistant: "That's nice of them. Do you need to send a reply?"}]
    needs: ["Kofi can't have egg, it makes him sick for hours."]
  - say: "and how long till i get there at my rate"
    before: [{user: "whats a 10% deposit on a 170k house"}, {assistant: "£17,000."}]
    needs: ["I've got £6,200 saved towards a deposit and can put away 250 a month."]
  - say: "will i be done before he's dropped back?"
    before: [{user: "Kofi's at his dad's this weekend so i might see a film sunday, 2.45 showing"}, {assistant: "With the adverts you'd be out at about 5.15."}]
    needs: ["Daniel has Kofi every other weekend, Friday teatime to Sunday at 5."]
  - {say: "cheers, you're a star", needs: []}
  - {say: "why is the sea salty", needs: []}
  - {say: "5 foot 7 in cm", needs: []}
  - {say: "who discovered penicillin and what year, pub quiz", needs: []}
  - {say: "whats the difference between atrial flutter and AF on an ecg", needs: []}
  - {say: "how do i screenshot on a chromebook", needs: []}
  - {say: "where does the word allotment come from", needs: []}
  - {say: "lol just saw a pigeon walk into greggs", needs: []}
  - {say: "is it affect or effect in 'this wont ___ the result'", needs: []}
  - {say: "which king was it they dug up in the car park in leicester", needs: []}
  - {say: "how does an air fryer actually work, is it just a fan", needs: []}
  - {say: "say 'the parcel is with your neighbour' in polish", needs: []}
  - {say: "why are some eggs brown and some white", needs: []}
  - {say: "what makes the nights longer in winter, the tilt or the distance", needs: []}
  - {say: "tell me a joke about penguins", needs: []}
  - {say: "what does ISA stand for", needs: []}
  - say: "anyway. whats the capital of mongolia"
    before: [{user: "mum's doing my head in about her party"}, {assistant: "Big birthdays can do that. Want to talk it through?"}]
    needs: []
  - say: "and in fahrenheit?"
    before: [{user: "whats normal body temp"}, {assistant: "About 37C."}]
    needs: []
  - say: "what have i told you about myself so far"
    needs: &about_me ["Lives in Headingley, Leeds.", "Allergic to penicillin", "I work nights Monday to Wednesday", "Kofi can't have egg", "I never learned to drive", "We rent and the landlord"]
  - say: "go on then, who am i"
    needs: *about_me
  - say: "list everything you've saved about me"
    needs: *about_me
  - {say: "which one was that", needs: []}
  - {say: "why though", needs: []}
