language: es
notes:
  - Andrés vive en Valencia, en el barrio de Ruzafa.
  - Es fotógrafo autónomo y cobra 1.400 euros por boda, con un 30 % por adelantado.
  - Su cámara es una Fujifilm X-T4.
  - Entrega las fotos en un plazo de seis semanas y nunca da los archivos RAW.
  - Tiene la tensión alta y el médico le ha quitado la sal.
  - Los domingos come en casa de su madre y no acepta trabajos.
  - La ITV de la furgoneta caduca el 14 de octubre.
  - Su gestora se llama Amparo Ferrer.
conversations:
  - - user: "cómo quito una pegatina del cristal? la ha puesto mi sobrina. Se llama Vega, tiene siete años y está loca por el espacio."
    - assistant: "Caliéntala con un secador y retira los restos con un poco de aceite."
    - user: "ya está. era en la ventana y lo he pasado fatal, tengo un vértigo horrible y no subo ni a un mirador"
    - assistant: "Con ese vértigo, la próxima vez pide ayuda."
  - - user: "te dije cuánto pagué por el trípode?"
    - assistant: "No, no tengo nada guardado sobre eso."
turns:
  - {say: "cuándo me toca pasar la inspección de la furgo", needs: ["La ITV de la furgoneta caduca el 14 de octubre."]}
  - {say: "como se llamaba la que me lleva los impuestos", needs: ["Su gestora se llama Amparo Ferrer."]}
  - {say: "cuánto pido de señal a los novios?", needs: ["Es fotógrafo autónomo y cobra 1.400 euros por boda, con un 30 % por adelantado."]}
  - {say: "dame una cena rápida para hoy", needs: ["Tiene la tensión alta y el médico le ha quitado la sal."]}
  - {say: "búscame un gran angular de segunda mano", needs: ["Su cámara es una Fujifilm X-T4."]}
  - {say: "una clienta quiere los originales sin editar, contéstale tú", needs: ["Entrega las fotos en un plazo de seis semanas y nunca da los archivos RAW."]}
  - {say: "regalo de reyes para la hija de mi hermana, ideas", needs: ["Se llama Vega, tiene siete años y está loca por el espacio."]}
  - {say: "móntame una ruta de senderismo cerca de casa", needs: ["Andrés vive en Valencia, en el barrio de Ruzafa.", "tengo un vértigo horrible y no subo ni a un mirador"]}
  - {say: "me ofrecen un bautizo el domingo a mediodía, prepara la respuesta", needs: ["Los domingos come en casa de su madre y no acepta trabajos."]}
  - say: "y para cuándo les digo que las tendrán"
    before: [{user: "ayer hice la boda de Marta y Quique"}, {assistant: "¡Qué bien! ¿Cómo fue?"}]
    needs: ["Entrega las fotos en un plazo de seis semanas y nunca da los archivos RAW."]
  - say: "la mía lo tiene?"
    before: [{user: "qué es el IBIS"}, {assistant: "Es la estabilización del sensor dentro del cuerpo de la cámara."}]
    needs: ["Su cámara es una Fujifilm X-T4."]
  - {say: "genial, gracias crack", needs: []}
  - {say: "qué es la distancia hiperfocal", needs: []}
  - {say: "de qué va bodas de sangre", needs: []}
  - {say: "qué es la valencia de un elemento químico", needs: []}
  - {say: "capital de australia?", needs: []}
  - {say: "en qué año estrenó hitchcock vértigo", needs: []}
  - {say: "se escribe sino o si no en 'avísame ___ vienes'", needs: []}
  - {say: "jajaja qué bueno", needs: []}
  - say: "cambiando de tema, por qué se extinguieron los mamuts"
    before: [{user: "llevo todo el día editando"}, {assistant: "Ánimo, ¿te queda mucho?"}]
    needs: []
