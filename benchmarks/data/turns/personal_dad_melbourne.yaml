language: en
notes:
  - Tariq lives in Coburg, Melbourne, with his wife Bec and their twins.
  - The family eats halal and nobody in the house drinks alcohol.
  - The twins, Zara and Idris, turned four in February.
  - The car is a 2021 Nissan Leaf that does about 230 km on a charge.
  - The fixed rate on the mortgage ends on 1 December; the broker is Con Pappas.
  - Home insurance is with Southbank Mutual, excess $750.
  - The water shut-off valve is behind the lemon tree by the side gate.
  - Plays futsal on Wednesdays at 8pm.
  - Wears a size 11 wide in shoes.
conversations:
  - - user: "quick one, polite way to decline a 5pm meeting. I do daycare pickup every weekday so I'm gone by 4:30, no exceptions"
    - assistant: "'I finish at 4:30 for pickup. Could we find a time tomorrow morning?'"
    - user: "that'll do"
  - - user: "Idris melts down at anything loud, hand dryers, fireworks, even the blender. is that normal"
    - assistant: "Sensitivity to noise is common at that age. Warning him first and carrying ear defenders can help, and it's worth mentioning to your GP if it limits what you do."
    - user: "ok. Zara's the opposite, fearless and only cares about dinosaurs"
    - assistant: "Twins can be very different."
  - - user: "what's the paint colour we used in the hallway"
    - assistant: "I don't have a record of that. A paint shop can match a small chip."
    - user: "found the tin. Hallway is Dulux Natural White in low sheen."
    - assistant: "Got it, Natural White low sheen for the hallway."
  - - user: "can you make this chart readable. it's red and green lines and I'm red-green colourblind so they look identical"
    - assistant: "Switch to blue and orange and make one line dashed."
    - user: "cheers. I'm a logistics planner at a grocery wholesaler, and work is stuck on Excel 2016 with macros disabled."
    - assistant: "In that version, right-click the line and choose Format Data Series."
  - - user: "Bec is 22 weeks pregnant, due on 9 October. what size fruit is that, the kids keep asking"
    - assistant: "About a papaya. Congratulations!"
    - user: "we both like Samira if it's a girl but aren't telling anyone"
    - assistant: "It's a lovely name."
  - - user: "how long do you boil corn"
    - assistant: "Three to five minutes."
  - - user: "my dad's coming from Lahore for six weeks from mid September. He's diabetic and reads Urdu far better than English. can he bring his insulin in hand luggage"
    - assistant: "Yes, and he should, as the hold can freeze it. He should carry the prescription and a doctor's letter."
    - user: "good, will tell him"
  - - user: "why are my tomatoes so leggy. The backyard only gets about three hours of sun because of next door's extension."
    - assistant: "That's the reason: tomatoes want six hours or more. With three hours they stretch for the light."
    - user: "figures"
  - - user: "when did I last get a tetanus shot"
    - assistant: "I have nothing on your vaccinations. Your immunisation history in myGov may show it."
  - - user: "how do i cancel disney plus. we're cutting back to just Netflix and iview"
    - assistant: "Go to Account, pick the subscription and choose Cancel."
    - user: "done. Bec won't watch anything gory anyway, we mostly do comedies"
    - assistant: "You'll have plenty of those left."
  - - user: "physio says no overhead lifting until my left rotator cuff settles, probably three months. what even is a rotator cuff"
    - assistant: "It's four small muscles and their tendons that hold the arm in the shoulder socket. Reaching overhead loads them most."
turns:
  - {say: "PIPE BURST where do i turn it off", needs: ["The water shut-off valve is behind the lemon tree by the side gate."]}
  - {say: "when does our home loan go variable", needs: ["The fixed rate on the mortgage ends on 1 December; the broker is Con Pappas."]}
  - {say: "what was the baby name we were keen on", needs: ["we both like Samira if it's a girl but aren't telling anyone"]}
  - {say: "how much are we out of pocket if we claim for the storm damage", needs: ["Home insurance is with Southbank Mutual, excess $750."]}
  - {say: "at bunnings, which white is the corridor", needs: ["Hallway is Dulux Natural White in low sheen."]}
  - {say: "how long's abbu staying with us", needs: ["my dad's coming from Lahore for six weeks from mid September."]}
  - {say: "what streaming do we still pay for", needs: ["we're cutting back to just Netflix and iview"]}
  - {say: "write me a formula that pulls the unique supplier names out of column B for the work report", needs: ["I'm a logistics planner at a grocery wholesaler, and work is stuck on Excel 2016 with macros disabled."]}
  - {say: "something to do with the kids this sunday, its going to rain", needs: ["The twins, Zara and Idris, turned four in February.", "Idris melts down at anything loud, hand dryers, fireworks, even the blender.", "Zara's the opposite, fearless and only cares about dinosaurs", "Tariq lives in Coburg, Melbourne, with his wife Bec and their twins."]}
  - {say: "give me a proper bolognese recipe", needs: ["The family eats halal and nobody in the house drinks alcohol."]}
  - {say: "map out the drive to Mildura with stops", needs: ["The car is a 2021 Nissan Leaf that does about 230 km on a charge.", "Tariq lives in Coburg, Melbourne, with his wife Bec and their twins."]}
  - {say: "build me a 3 day dumbbell program", needs: ["physio says no overhead lifting until my left rotator cuff settles, probably three months."]}
  - {say: "pick a movie for me and the missus tonight", needs: ["Bec won't watch anything gory anyway, we mostly do comedies", "we're cutting back to just Netflix and iview"]}
  - {say: "suggest status colours for my late/on time/early dashboard", needs: ["it's red and green lines and I'm red-green colourblind so they look identical"]}
  - {say: "mates are planning a week in NZ from oct 5. tempted to say yes", needs: ["Bec is 22 weeks pregnant, due on 9 October.", "my dad's coming from Lahore for six weeks from mid September."]}
  - {say: "write up a sheet for my father on how to catch the tram", needs: ["He's diabetic and reads Urdu far better than English."]}
  - {say: "list some herbs and veg to put in out the back", needs: ["The backyard only gets about three hours of sun because of next door's extension."]}
  - {say: "order me a pair of plain black runners", needs: ["Wears a size 11 wide in shoes."]}
  - say: "tell them whichever suits me"
    before: [{user: "vendor wants a call wednesday"}, {assistant: "What times have they offered?"}, {user: "1pm, 4:45 or 8:15pm"}, {assistant: "Okay, three options."}]
    needs: ["I do daycare pickup every weekday so I'm gone by 4:30, no exceptions", "Plays futsal on Wednesdays at 8pm."]
  - say: "anything there she shouldnt have?"
    before: [{user: "doing a picnic for Bec. brie, smoked salmon, grapes, baguette"}, {assistant: "That's a nice spread."}]
    needs: ["Bec is 22 weeks pregnant, due on 9 October."]
  - say: "yeah draft it to him"
    before: [{user: "rates dropped, should we refinance"}, {assistant: "It's worth asking your broker to compare. Want me to write an email?"}]
    needs: ["The fixed rate on the mortgage ends on 1 December; the broker is Con Pappas."]
  - say: "make it about something she's into"
    before: [{user: "bedtime story for Zara, quick"}, {assistant: "Once there was a little cloud who couldn't rain..."}]
    needs: ["Zara's the opposite, fearless and only cares about dinosaurs"]
  - {say: "legend, thanks", needs: []}
  - {say: "explain the lbw rule", needs: []}
  - {say: "why does a leaf change colour in autumn", needs: []}
  - {say: "whats the difference between FOB and CIF", needs: []}
  - {say: "who founded netflix", needs: []}
  - {say: "how many ml in a quart", needs: []}
  - {say: "is a tomato technically a fruit, settling an argument", needs: []}
  - {say: "what's the twin paradox in relativity", needs: []}
  - {say: "how do noise cancelling headphones work", needs: []}
  - {say: "ha, fair enough", needs: []}
  - {say: "make this less passive aggressive: 'as per my last email, the file is attached'", needs: []}
  - {say: "what caused the first world war, short version", needs: []}
  - {say: "where did futsal originate", needs: []}
  - {say: "does mortgage really mean death pledge", needs: []}
  - {say: "how do i tie a bowline", needs: []}
  - {say: "are you any good at riddles", needs: []}
  - say: "unrelated but what does RSVP stand for"
    before: [{user: "shoulder's a bit better today"}, {assistant: "Glad to hear it."}]
    needs: []
  - say: "and the second biggest?"
    before: [{user: "biggest container port in the world"}, {assistant: "Shanghai."}]
    needs: []
  - say: "tell me what you remember about me and my family"
    needs: &about_me ["Tariq lives in Coburg, Melbourne", "The family eats halal", "I do daycare pickup every weekday", "I'm red-green colourblind", "I'm a logistics planner at a grocery wholesaler", "Plays futsal on Wednesdays"]
  - say: "what have you got on file about me"
    needs: *about_me
  - say: "sum me up in a few lines"
    needs: *about_me
  - {say: "how much was it again", needs: []}
  - {say: "and the other one?", needs: []}
