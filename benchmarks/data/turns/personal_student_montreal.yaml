language: en
notes:
  - Ines is a second-year master's student in urban geography at Concordia in Montreal.
  - The thesis is about how tree cover affects summer heat at bus stops.
  - The department requires Chicago author-date citations.
  - Supervisor is Dr. Okonjo, who wants drafts as Word files with a three-line summary in the email.
  - Study permit expires on 31 August.
  - Has a Brazilian passport and no other.
conversations:
  - - user: "is it bad to eat rice thats been in the fridge 3 days"
    - assistant: "It's generally fine if you cooled it quickly. Reheat it until steaming."
    - user: "ok good bc i have like 55 dollars a week for groceries. been vegan since i was 17 so its rice and beans forever"
    - assistant: "Vegan on $55 a week is doable. Frozen vegetables and tofu add variety cheaply."
  - - user: "my laptop fan is screaming. its a 2017 thinkpad with 8 gigs running linux mint"
    - assistant: "Check System Monitor for a process using lots of CPU. If there isn't one, the vent probably needs cleaning."
    - user: "it was 61 firefox tabs lol"
    - assistant: "That would do it."
  - - user: "how do i drop rows with missing values. i do all my analysis in R with tidyverse, never learned python"
    - assistant: "Use drop_na(), or drop_na(temp) for one column."
    - user: "thx. sensor 14 was in direct sun all july so its readings are garbage and have to be left out of everything. the other 35 are fine"
    - assistant: "Then add filter(sensor != 14) right after loading the data, and mention the exclusion in your methods."
  - - user: "what grade did i get on the methods paper"
    - assistant: "I don't have that, you haven't told me any grades. It should be in the student portal."
  - - user: "write a nice note asking my roommate to do her dishes. her name's Thuy and she has a cat called Miso who eats every plant we own"
    - assistant: "'Hey Thuy! Could you get to the dishes tonight? I'll do the bins. Love to Miso.'"
    - user: "cute. also our downstairs neighbour bangs on the ceiling if we so much as hop"
    - assistant: "Old floors carry everything. A rug might help a bit."
  - - user: "ugh migraine again. strobe lights and red wine set them off every single time and last night had both"
    - assistant: "Sorry, that's rough. Try water, a dark room and your usual medication early. Get urgent help if it's unlike your normal ones."
  - - user: "abstract got accepted!!! my talk is on April 17 in Detroit, 12 minutes plus 3 for questions"
    - assistant: "Congratulations! April 17 in Detroit gives you time to rehearse."
    - user: "the department pays back up to 800 dollars of travel if i keep the receipts"
    - assistant: "Photograph each one as you go."
  - - user: "what does 'tiguidou' mean, a cashier said it"
    - assistant: "It's Quebec slang for 'all good'."
    - user: "haha ok. my french is like A2, i can order food and thats it"
    - assistant: "Slang is the hardest part anyway."
  - - user: "i TA on tuesdays and thursdays from 2 to 4 and nobody talks. icebreaker?"
    - assistant: "Have them sketch their route to campus from memory and compare in pairs."
    - user: "love it. btw do you know when my lease ends"
    - assistant: "No, I have no record of your lease dates. They'll be on its first page."
  - - user: "how do i wrap a weird shaped gift. its a mug for my girlfriend Noor, she's obsessed with birdwatching and old maps"
    - assistant: "Stand it in the middle of a square of paper, gather the sides up and tie with ribbon. An old map would make good wrapping."
turns:
  - {say: "how long am i legally allowed to stay in canada", needs: ["Study permit expires on 31 August."]}
  - {say: "which logger was the dodgy one", needs: ["sensor 14 was in direct sun all july so its readings are garbage and have to be left out of everything."]}
  - {say: "whats the reimbursement cap for the conference", needs: ["the department pays back up to 800 dollars of travel if i keep the receipts"]}
  - {say: "what did i say triggers my headaches? doctor's asking", needs: ["strobe lights and red wine set them off every single time and last night had both"]}
  - {say: "how much ram do i have again", needs: ["its a 2017 thinkpad with 8 gigs running linux mint"]}
  - {say: "when do i teach", needs: ["i TA on tuesdays and thursdays from 2 to 4 and nobody talks."]}
  - {say: "what day am i presenting", needs: ["my talk is on April 17 in Detroit, 12 minutes plus 3 for questions"]}
  - {say: "meal plan for next week pls", needs: ["been vegan since i was 17 so its rice and beans forever", "i have like 55 dollars a week for groceries."]}
  - {say: "write me code for a boxplot of afternoon temps by stop from my field data", needs: ["i do all my analysis in R with tidyverse, never learned python", "sensor 14 was in direct sun all july so its readings are garbage and have to be left out of everything."]}
  - {say: "format this for my bibliography: jane jacobs, death and life of great american cities, 1961 random house", needs: ["The department requires Chicago author-date citations."]}
  - {say: "gonna get some lilies to brighten up the kitchen", needs: ["her name's Thuy and she has a cat called Miso who eats every plant we own"]}
  - {say: "give me a 20 min cardio thing i can do in my room", needs: ["our downstairs neighbour bangs on the ceiling if we so much as hop"]}
  - {say: "install zotero, step by step", needs: ["its a 2017 thinkpad with 8 gigs running linux mint"]}
  - {say: "thinking of a long weekend in mexico city, what paperwork do i need", needs: ["Has a Brazilian passport and no other.", "Ines is a second-year master's student in urban geography at Concordia in Montreal."]}
  - {say: "plan a surprise saturday for our one year anniversary", needs: ["its a mug for my girlfriend Noor, she's obsessed with birdwatching and old maps", "Ines is a second-year master's student in urban geography at Concordia in Montreal."]}
  - {say: "chapter 3 is done!! write the message to send it off to my advisor", needs: ["Supervisor is Dr. Okonjo, who wants drafts as Word files with a three-line summary in the email."]}
  - {say: "need a 50 word bio for the grad student page", needs: ["Ines is a second-year master's student in urban geography at Concordia in Montreal.", "The thesis is about how tree cover affects summer heat at bus stops."]}
  - {say: "find me some french podcasts i could actually follow", needs: ["my french is like A2, i can order food and thats it"]}
  - say: "so how many should i make"
    before: [{user: "starting my conference slides"}, {assistant: "A good rule is about one slide per minute."}]
    needs: ["my talk is on April 17 in Detroit, 12 minutes plus 3 for questions"]
  - say: "which of those works for me"
    before: [{user: "warmest kinds of winter coat?"}, {assistant: "Down parkas, heavy wool coats and synthetic-fill parkas."}]
    needs: ["been vegan since i was 17 so its rice and beans forever"]
  - say: "can i make it?"
    before: [{user: "theres a free pottery class thursday at 3"}, {assistant: "Fun! Are you thinking of going?"}]
    needs: ["i TA on tuesdays and thursdays from 2 to 4 and nobody talks."]
  - say: "now do one for mine"
    before: [{user: "example of a punny thesis title"}, {assistant: "'Bee Here Now: Pollinators on Urban Rooftops'."}]
    needs: ["The thesis is about how tree cover affects summer heat at bus stops."]
  - {say: "omg thank u", needs: []}
  - {say: "whats a p value, like actually", needs: []}
  - {say: "what is miso made from", needs: []}
  - {say: "why does greenland look so huge on mercator maps", needs: []}
  - {say: "synonym for 'furthermore'", needs: []}
  - {say: "is chicago bigger than houston", needs: []}
  - {say: "summarise the plot of dune in 3 sentences", needs: []}
  - {say: "do octopuses dream", needs: []}
  - {say: "how does a decision tree pick where to split", needs: []}
  - {say: "brb", needs: []}
  - {say: "fix the grammar: 'me and him has went there twice'", needs: []}
  - {say: "who started techno in detroit", needs: []}
  - {say: "haiku about rain pls", needs: []}
  - {say: "whats hegel's master slave thing about", needs: []}
  - {say: "why do cats purr", needs: []}
  - {say: "derivative of x ln x", needs: []}
  - say: "ok i dont wanna think about it. how do you castle in chess"
    before: [{user: "the thesis is eating me alive"}, {assistant: "Which part is worst right now?"}]
    needs: []
  - say: "shorter"
    before: [{user: "define gentrification"}, {assistant: "It's the process by which wealthier people and investment move into a poorer area, raising costs and displacing residents."}]
    needs: []
  - say: "ok what do u actually know abt me"
    needs: &about_me ["Ines is a second-year master's student", "Has a Brazilian passport", "been vegan since i was 17", "i do all my analysis in R with tidyverse", "my french is like A2", "i TA on tuesdays and thursdays"]
  - say: "what are my preferences"
    needs: *about_me
  - say: "write a little bio of me from memory"
    needs: *about_me
  - {say: "wait when", needs: []}
  - {say: "and then what", needs: []}
