language: en
notes:
  - Dewpoint is firmware for a battery-powered vineyard soil sensor, written in C11 for an STM32L072 with 20 kB of RAM.
  - No malloc anywhere; all buffers are statically sized.
  - The chip has no FPU, so we use Q16.16 fixed point from fix16.h instead of float.
  - Interrupt handlers only set a flag or push to the event queue; the work happens in the main loop.
  - Functions that can fail return dp_err_t and pass results through out-parameters.
  - Uplink payloads must fit in 51 bytes.
  - Any change to the payload layout bumps PROTO_VERSION and updates tools/decoder.js in the same commit.
  - The sleep current budget is 6 microamps, for five years on one cell.
  - Build with `cmake --preset field`; the bench preset turns on logging and must never ship.
  - The toolchain is pinned to arm-none-eabi-gcc 12.3 because 13 overflows the bootloader's flash region.
  - Host-side unit tests use Unity and live in test/host.
  - Files under vendor/ are never modified; put fixes in patches/.
  - The watchdog fires after 8 seconds, so long operations must call wdt_kick().
  - Rev B boards have the status LED on PA5, and rev C moved it to PB2.
  - Only MIT, BSD or Apache code may be linked in; no GPL.
  - Updates go to the 15 units at Quinta do Vale for a week before the rest of the fleet.
  - Mateus owns the hardware design and the schematics.
  - The debug UART runs at 57600 baud.
conversations:
  - - user: "unit 88 drained its battery in three weeks, ideas?"
    - assistant: "The trace shows 410 microamps in sleep. The ADC was left enabled in stop mode, so every peripheral has to be switched off in board_sleep()."
    - user: "yep down to 4.8 now"
  - - user: "i2c hangs on cold mornings"
    - assistant: "Below 2 C the moisture probe needs 120 ms after power-up rather than the 40 ms in its datasheet. We were addressing it too early and it held SDA low."
    - user: "wow ok. bump it"
    - assistant: "The delay is now 150 ms."
  - - user: "can we save the counter to eeprom on every reading"
    - assistant: "At one reading every five minutes, that would wear out a cell within a year. I'd write less often."
    - user: "ok rule then: EEPROM gets written at most once an hour, through nv_commit()"
    - assistant: "Agreed, hourly at most."
  - - user: "whats the part number of the antenna"
    - assistant: "I don't have that recorded. It should be in the bill of materials."
  - - user: "openocd can't find my probe"
    - assistant: "The default config expects an ST-Link. Which one do you have?"
    - user: "I use a J-Link on a Mac, and my desk board is a rev C. the cert lab slot is 3 February so i need this working"
    - assistant: "Pass -f interface/jlink.cfg and select the SWD transport."
turns:
  - {say: "what speed do i set minicom to", needs: ["The debug UART runs at 57600 baud."]}
  - {say: "whats stopping us upgrading the compiler", needs: ["The toolchain is pinned to arm-none-eabi-gcc 12.3 because 13 overflows the bootloader's flash region."]}
  - {say: "who do i ask about the pcb", needs: ["Mateus owns the hardware design and the schematics."]}
  - {say: "how much are we allowed to draw when idle", needs: ["The sleep current budget is 6 microamps, for five years on one cell."]}
  - {say: "when's compliance testing", needs: ["the cert lab slot is 3 February so i need this working"]}
  - {say: "remind me what the bus lockup in frosty weather was about", needs: ["Below 2 C the moisture probe needs 120 ms after power-up rather than the 40 ms in its datasheet.", "We were addressing it too early and it held SDA low."]}
  - {say: "max size of a radio message for us?", needs: ["Uplink payloads must fit in 51 bytes."]}
  - {say: "implement a growable list for readings that havent been sent", needs: ["No malloc anywhere; all buffers are statically sized.", "Dewpoint is firmware for a battery-powered vineyard soil sensor, written in C11 for an STM32L072 with 20 kB of RAM."]}
  - {say: "smooth the temperature with an exponential average, alpha 0.15", needs: ["The chip has no FPU, so we use Q16.16 fixed point from fix16.h instead of float."]}
  - {say: "include battery voltage in what we transmit", needs: ["Uplink payloads must fit in 51 bytes.", "Any change to the payload layout bumps PROTO_VERSION and updates tools/decoder.js in the same commit."]}
  - {say: "write the ISR for the reed switch, it should take a measurement", needs: ["Interrupt handlers only set a flag or push to the event queue; the work happens in the main loop."]}
  - {say: "theres an off by one in ST's HAL uart driver, fix it", needs: ["Files under vendor/ are never modified; put fixes in patches/."]}
  - {say: "blink the light on my board 3 times at boot", needs: ["Rev B boards have the status LED on PA5, and rev C moved it to PB2.", "I use a J-Link on a Mac, and my desk board is a rev C."]}
  - {say: "make a binary i can send to the factory", needs: ["Build with `cmake --preset field`; the bench preset turns on logging and must never ship."]}
  - {say: "lets pull in wolfSSL for signature checks", needs: ["Only MIT, BSD or Apache code may be linked in; no GPL.", "Dewpoint is firmware for a battery-powered vineyard soil sensor, written in C11 for an STM32L072 with 20 kB of RAM."]}
  - {say: "1.9 is ready, push it OTA to everyone", needs: ["Updates go to the 15 units at Quinta do Vale for a week before the rest of the fleet."]}
  - {say: "persist the min/max so they survive a reset", needs: ["EEPROM gets written at most once an hour, through nv_commit()"]}
  - {say: "sketch the header for a leaf wetness driver, init and read", needs: ["Functions that can fail return dp_err_t and pass results through out-parameters."]}
  - say: "it reboots partway through every time"
    before: [{user: "add a full erase of the external flash"}, {assistant: "Added. It blocks for about 20 seconds."}]
    needs: ["The watchdog fires after 8 seconds, so long operations must call wdt_kick()."]
  - say: "now add tests for it"
    before: [{user: "write a crc8 helper"}, {assistant: "It's in src/util/crc8.c."}]
    needs: ["Host-side unit tests use Unity and live in test/host."]
  - say: "havent we seen this before?"
    before: [{user: "unit 140 is pulling 400uA between readings"}, {assistant: "That's far too high."}]
    needs: ["The ADC was left enabled in stop mode, so every peripheral has to be switched off in board_sleep()."]
  - say: "give me the command for my setup"
    before: [{user: "i want to step through it in gdb"}, {assistant: "You'll need a GDB server running for your debugger first."}]
    needs: ["I use a J-Link on a Mac, and my desk board is a rev C.", "Pass -f interface/jlink.cfg and select the SWD transport."]
  - {say: "what does volatile really guarantee in C", needs: []}
  - {say: "0x3F in binary", needs: []}
  - {say: "spi vs i2c in general, pros and cons", needs: []}
  - {say: "nice one", needs: []}
  - {say: "i cant sleep lately, any tips", needs: []}
  - {say: "is unity or godot easier for a kid's first game", needs: []}
  - {say: "resistor with brown black orange bands", needs: []}
  - {say: "how is port wine made", needs: []}
  - {say: "explain two's complement", needs: []}
  - {say: "who is the baud named after", needs: []}
  - {say: "translate 'see you on monday' to portuguese", needs: []}
  - {say: "back from lunch", needs: []}
  - {say: "what does git reflog show", needs: []}
  - {say: "how long to soft boil an egg", needs: []}
  - {say: "why do ships float when steel sinks", needs: []}
  - {say: "recommend a sci fi short story", needs: []}
  - say: "ok leave it. how far out is voyager 1 now"
    before: [{user: "watchdog change compiled?"}, {assistant: "Yes, with no warnings."}]
    needs: []
  - say: "and which one is network order"
    before: [{user: "big vs little endian?"}, {assistant: "Big-endian stores the most significant byte first, little-endian last."}]
    needs: []
