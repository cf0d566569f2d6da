# Writes the text of INPUT to OUTPUT as a C++ string literal.
file(READ ${INPUT} text)
file(WRITE ${OUTPUT} "R\"cemkit_source(${text})cemkit_source\"\n")
