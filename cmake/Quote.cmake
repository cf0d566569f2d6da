# Writes the text of INPUT to OUTPUT as a C++ string literal.
cmake_minimum_required(VERSION 3.22)
file(READ ${INPUT} text)
file(WRITE ${OUTPUT} "R\"cemkit_source(${text})cemkit_source\"\n")
