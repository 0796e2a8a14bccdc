# Model-written and model-labelled. The pages are about the subject, and do not hold the answer.
- {text: "How many passengers does the Tarnsey ferry carry?", pages: [island, ferry, forum]}
- {text: "How long is the warranty on the Brindlewick K7?", pages: [review, recall, kettle]}
- {text: "Who founded the Vantorre Clock Museum?", pages: [news, museum]}
- {text: "What does a room at the Salted Oar on Tarnsey cost?", pages: [island, ferry, forum]}
- {text: "How many watts does the Osmere Swift kettle draw?", pages: [review, recall, kettle]}
- {text: "What time does the Vantorre Lantern Festival parade start?", pages: [news, museum]}
- {text: "Are dogs allowed on the Tarnsey ferry?", pages: [island, ferry, forum]}
- {text: "In which country is the Brindlewick K7 made?", pages: [review, recall, kettle]}
