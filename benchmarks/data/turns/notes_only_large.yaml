language: en
notes:
  - Name is Jun Takeda-Reyes; pronouns they/them.
  - Moved from Sacramento to Minneapolis in August.
  - Teaches ninth-grade earth science at Northfield Prep.
  - Class periods are 47 minutes long.
  - The classroom has no sink and open flames are not permitted.
  - Two students in third period are deaf, so every video needs captions.
  - Grades are due to the registrar by noon on the last Friday of each quarter.
  - Late homework loses 10% a day and is not accepted after five days.
  - Partner Eli is severely allergic to shellfish.
  - Eli's birthday is January 27.
  - Has a rescue greyhound named Pylon who chases anything small and can never be off leash.
  - Pylon gets his heartworm pill on the 5th of the month.
  - Commutes on a Surly Cross-Check with 700x35 tires.
  - Sober since March 2020.
  - Gets badly seasick, even on ferries.
  - Prefers aisle seats and refuses red-eye flights.
  - Rent is $1,640, paid to Birchway Properties on the first.
  - Paying off a $3,900 credit card balance at 24% before saving for anything else.
  - Therapy is on Mondays at 5:30 pm.
  - Grandma Sachiko lives in Fresno and does not text or email; she likes paper letters.
  - Phone is a Pixel 7.
  - Runs a D&D game every other Saturday for four level-6 players.
  - Lent the tent to Marcus in September.
  - Winter tires are stored in unit 212 at Lakeside Storage.
  - Thinks cilantro tastes like soap.
turns:
  - {say: "who has my camping stuff", needs: ["Lent the tent to Marcus in September."]}
  - {say: "whats the cutoff for submitting marks", needs: ["Grades are due to the registrar by noon on the last Friday of each quarter."]}
  - {say: "which locker number is mine at the storage place", needs: ["Winter tires are stored in unit 212 at Lakeside Storage."]}
  - {say: "when's the dog due for his meds", needs: ["Pylon gets his heartworm pill on the 5th of the month."]}
  - {say: "how long since i quit drinking", needs: ["Sober since March 2020."]}
  - {say: "name of my landlord company?", needs: ["Rent is $1,640, paid to Birchway Properties on the first."]}
  - {say: "how much do i still owe on the visa", needs: ["Paying off a $3,900 credit card balance at 24% before saving for anything else."]}
  - {say: "design a hands on lab about convection for my kids tomorrow", needs: ["Teaches ninth-grade earth science at Northfield Prep.", "Class periods are 47 minutes long.", "The classroom has no sink and open flames are not permitted."]}
  - {say: "making thai curry for the two of us, write the grocery list", needs: ["Partner Eli is severely allergic to shellfish.", "Thinks cilantro tastes like soap."]}
  - {say: "got a surprise $1000 refund!! what should i do with it", needs: ["Paying off a $3,900 credit card balance at 24% before saving for anything else."]}
  - {say: "get me a flight to boston on the 12th", needs: ["Prefers aisle seats and refuses red-eye flights.", "Moved from Sacramento to Minneapolis in August."]}
  - {say: "kid handed in monday's worksheet on thursday, got 18/20. what do i enter", needs: ["Late homework loses 10% a day and is not accepted after five days."]}
  - {say: "add a couple inner tubes to my cart", needs: ["Commutes on a Surly Cross-Check with 700x35 tires."]}
  - {say: "we're thinking about adopting a rabbit", needs: ["Has a rescue greyhound named Pylon who chases anything small and can never be off leash."]}
  - {say: "throw together a swamp encounter for this weekend's session", needs: ["Runs a D&D game every other Saturday for four level-6 players."]}
  - {say: "make me an email signature for work", needs: ["Name is Jun Takeda-Reyes; pronouns they/them.", "Teaches ninth-grade earth science at Northfield Prep."]}
  - {say: "something festive for me to sip on new years eve", needs: ["Sober since March 2020."]}
  - {say: "i want to share the holiday photos with my grandmother, easiest way?", needs: ["Grandma Sachiko lives in Fresno and does not text or email; she likes paper letters."]}
  - say: "which would i enjoy more"
    before: [{user: "top two things to do in monterey"}, {assistant: "A whale-watching cruise and the aquarium."}]
    needs: ["Gets badly seasick, even on ferries."]
  - say: "how do i turn that on on mine"
    before: [{user: "can phones filter spam calls automatically"}, {assistant: "Most can, though the setting differs by make."}]
    needs: ["Phone is a Pixel 7."]
  - say: "any reason i cant"
    before: [{user: "they asked me to coach quiz bowl, mondays 5 to 6:30"}, {assistant: "That could be fun. Do you want to?"}]
    needs: ["Therapy is on Mondays at 5:30 pm."]
  - say: "cool, ok to show it in all my sections?"
    before: [{user: "found an old vhs rip about mt st helens, no subtitles but great footage"}, {assistant: "The eruption footage is very striking."}]
    needs: ["Two students in third period are deaf, so every video needs captions."]
  - {say: "yo", needs: []}
  - {say: "p waves vs s waves, which is faster", needs: []}
  - {say: "when did greyhound buses start running", needs: []}
  - {say: "what's the musical rent based on", needs: []}
  - {say: "how do you pronounce quinoa", needs: []}
  - {say: "that worked, appreciate it", needs: []}
  - {say: "how does gene therapy work", needs: []}
  - {say: "alphabetize: walnut, ash, maple, cedar, elm", needs: []}
  - {say: "what does the prone condition do in 5e", needs: []}
  - {say: "how many pixels is 4k", needs: []}
  - {say: "who wrote middlemarch", needs: []}
  - {say: "why does a bicycle stay upright when its moving", needs: []}
  - {say: "explain the electoral college", needs: []}
  - {say: "do you ever get bored", needs: []}
  - {say: "roman numerals for 1987", needs: []}
  - {say: "how did the shell oil company get its name", needs: []}
  - say: "nvm. whats the tallest waterfall"
    before: [{user: "help me with my budget"}, {assistant: "Sure, where do you want to start?"}]
    needs: []
  - say: "another"
    before: [{user: "gimme a rock pun"}, {assistant: "Don't take me for granite."}]
    needs: []
