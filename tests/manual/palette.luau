return { accent = "tomato" }
