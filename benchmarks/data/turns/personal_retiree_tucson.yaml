language: en
notes:
  - Walt takes warfarin for atrial fibrillation and has his INR checked on the first Monday of each month.
  - Home is in the Sam Hughes neighborhood of Tucson, Arizona.
  - Wedding anniversary with Lorraine is June 22; they married in 1974.
  - The truck is a 2014 Toyota Tacoma V6.
  - The spare house key is with the Ocampos across the street.
  - The furnace filter size is 20x25x1.
  - Volunteers at the air museum on Thursdays from 9 to 1.
  - Signs family letters and cards as "Pop".
conversations:
  - - user: "How do I make the letters bigger on this thing. I have a Samsung Galaxy tablet and no computer any more."
    - assistant: "Open Settings, tap Display, then Font size and style, and drag the slider right."
    - user: "That did it. Thank you."
  - - user: "Looking for a place to take the wife for lunch. Lorraine uses a walker now and can't manage more than a block or any steps."
    - assistant: "Since Lorraine uses a walker, look for a level entrance and parking by the door. What kind of food?"
    - user: "Anything but seafood, she can't stand the smell of it."
    - assistant: "A Mexican place with its own lot would be an easy choice. Call ahead for a table near the front."
  - - user: "My granddaughter Maya is starting at Oregon State this fall, marine biology. How long is the flight to Portland?"
    - assistant: "About three hours nonstop."
    - user: "Just curious for her sake. I haven't flown since a bad landing in 1998 and I don't intend to again."
    - assistant: "Understood, no flying for you. Congratulations to Maya."
  - - user: "What was the name of that roofer I used?"
    - assistant: "I don't have a record of a roofer. An old bank statement might show the name."
  - - user: "Getting blotches when I stain cherry. I'm building a hope chest for Maya, 42 inches long by 18 wide by 20 high."
    - assistant: "Cherry absorbs stain unevenly. Seal it first with thin dewaxed shellac, or skip the stain and let it darken."
    - user: "I'll skip it. I sold the table saw last year, so it's hand tools and a router these days."
    - assistant: "A card scraper will leave a fine surface for an oil finish."
  - - user: "Seven letter word for a desert plant, starts with S"
    - assistant: "Saguaro."
    - user: "Should have had that one."
  - - user: "Our beagle Biscuit got into the trash. He's 12, and the vet has him on a low fat diet since his pancreatitis. Looks like he only ate a paper towel."
    - assistant: "One paper towel usually passes. Given his pancreatitis, call the vet if it was greasy or if he vomits or stops eating."
    - user: "It was clean. The vet is Dr. Amin at Catalina Animal Clinic, I'll call if he acts funny."
    - assistant: "That sounds right."
  - - user: "Is the symphony's evening series any different from the Sunday one? I gave up driving after dark on account of the glare."
    - assistant: "Orchestras usually play the same program at the matinee. The box office can confirm."
  - - user: "Got a call saying I owe the IRS and should pay in gift cards."
    - assistant: "That's a scam. The IRS never takes gift cards, so hang up and don't call back."
    - user: "Figured. I promised my daughter Karen I'd run anything over 500 dollars past her before I pay it."
    - assistant: "That's a good safeguard."
  - - user: "Do you know what my cholesterol was in the spring?"
    - assistant: "No, you haven't given me any cholesterol results. They should be in your patient portal."
    - user: "All right. Suggest a book then. I spent 31 years as a surveyor for the highway department and I like true stories about how things got built. Finished The Great Bridge last week."
    - assistant: "The Path Between the Seas, on the Panama Canal, should suit you."
turns:
  - {say: "Which day do I go in for my blood test?", needs: ["Walt takes warfarin for atrial fibrillation and has his INR checked on the first Monday of each month."]}
  - {say: "Locked myself out. Who can let me in", needs: ["The spare house key is with the Ocampos across the street."]}
  - {say: "What is it my granddaughter is studying, I want to get it right", needs: ["My granddaughter Maya is starting at Oregon State this fall, marine biology."]}
  - {say: "How many years have we been husband and wife come 2026?", needs: ["Wedding anniversary with Lorraine is June 22; they married in 1974."]}
  - {say: "Give me the measurements of that cherry box again.", needs: ["I'm building a hope chest for Maya, 42 inches long by 18 wide by 20 high."]}
  - {say: "Name of the dog's doctor please", needs: ["The vet is Dr. Amin at Catalina Animal Clinic, I'll call if he acts funny."]}
  - {say: "At the hardware store. what size do I get for the air return", needs: ["The furnace filter size is 20x25x1."]}
  - {say: "My back is killing me. What should I pick up at the drugstore", needs: ["Walt takes warfarin for atrial fibrillation and has his INR checked on the first Monday of each month."]}
  - {say: "Work out how the two of us can get to Chicago for my nephew's wedding.", needs: ["I haven't flown since a bad landing in 1998 and I don't intend to again.", "Lorraine uses a walker now and can't manage more than a block or any steps.", "Home is in the Sam Hughes neighborhood of Tucson, Arizona."]}
  - {say: "Tell me how to rip an 8 foot oak board down to 5 inches.", needs: ["I sold the table saw last year, so it's hand tools and a router these days."]}
  - {say: "Got some bacon left from breakfast, thought I'd give it to Biscuit", needs: ["He's 12, and the vet has him on a low fat diet since his pancreatitis."]}
  - {say: "What should I plant out front this month?", needs: ["Home is in the Sam Hughes neighborhood of Tucson, Arizona."]}
  - {say: "Write a few lines for a card wishing Maya luck on her first exams.", needs: ["Signs family letters and cards as \"Pop\".", "My granddaughter Maya is starting at Oregon State this fall, marine biology."]}
  - {say: "Fellow at the door will seal the driveway for $1400 if I pay today. Thinking I'll do it", needs: ["I promised my daughter Karen I'd run anything over 500 dollars past her before I pay it."]}
  - {say: "Walk me through blocking an email sender.", needs: ["I have a Samsung Galaxy tablet and no computer any more."]}
  - {say: "Make me a shopping list for an oil change.", needs: ["The truck is a 2014 Toyota Tacoma V6."]}
  - {say: "I want to cook my wife a special supper. Put together a menu.", needs: ["Anything but seafood, she can't stand the smell of it."]}
  - {say: "Need something to listen to in the shop. Pick me an audiobook", needs: ["I spent 31 years as a surveyor for the highway department and I like true stories about how things got built.", "Finished The Great Bridge last week."]}
  - say: "Does that clash with anything?"
    before: [{user: "The barber can take me Thursday at 11."}, {assistant: "Would you like a reminder for it?"}]
    needs: ["Volunteers at the air museum on Thursdays from 9 to 1."]
  - say: "Could she do that one?"
    before: [{user: "Lorraine wants to see a cave. Tell me about Colossal Cave."}, {assistant: "The standard tour is half a mile with about 360 stairs."}]
    needs: ["Lorraine uses a walker now and can't manage more than a block or any steps."]
  - say: "OK sort out getting there and back for me"
    before: [{user: "Old crew is having a reunion dinner across town, 7 to 10 pm."}, {assistant: "That sounds like a good evening."}]
    needs: ["I gave up driving after dark on account of the glare."]
  - say: "how much would I need to cover the bottom"
    before: [{user: "Is cedar a good lining for the chest I'm making?"}, {assistant: "Yes, left unfinished it smells good and discourages moths."}]
    needs: ["I'm building a hope chest for Maya, 42 inches long by 18 wide by 20 high."]
  - {say: "Good morning.", needs: []}
  - {say: "Who won the World Series in 1974?", needs: []}
  - {say: "What is the difference between a rabbet and a dado", needs: []}
  - {say: "How do airplanes fly upside down if the wing is curved on top?", needs: []}
  - {say: "Was Darwin's ship the Beagle or the Endeavour", needs: []}
  - {say: "Much obliged, that's all for today", needs: []}
  - {say: "Six letters, clue is Hamlet's friend or foe, ends in C. or maybe five", needs: []}
  - {say: "Explain this bitcoin business to me.", needs: []}
  - {say: "How deep is the water under the Tacoma Narrows bridge?", needs: []}
  - {say: "18 percent of 46.50", needs: []}
  - {say: "Why do the British call a cookie a biscuit", needs: []}
  - {say: "What became of the Maya cities in Guatemala?", needs: []}
  - {say: "Does a flush beat a straight", needs: []}
  - {say: "When was the IRS founded", needs: []}
  - {say: "Recite the first verse of Paul Revere's Ride.", needs: []}
  - {say: "How many movements does a symphony usually have?", needs: []}
  - say: "Enough about that. How far away is the moon?"
    before: [{user: "The dog snored all night."}, {assistant: "That makes for a long night. Is it new?"}]
    needs: []
  - say: "And who came after him?"
    before: [{user: "Who was president during the Korean War?"}, {assistant: "Truman, for most of it."}]
    needs: []
  - say: "What do you remember about me?"
    needs: &about_me ["Walt takes warfarin", "Home is in the Sam Hughes neighborhood", "I have a Samsung Galaxy tablet", "Lorraine uses a walker now", "I haven't flown since a bad landing", "Volunteers at the air museum"]
  - say: "Tell me what you have learned about my situation."
    needs: *about_me
  - say: "Describe me, going by our talks."
    needs: *about_me
  - {say: "Where was that?", needs: []}
  - {say: "What about the second one?", needs: []}
