return { experience = { experienceMult = 0 } }
