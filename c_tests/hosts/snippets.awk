# Writes each c, cpp and cmake block of a Markdown file to a file in the current folder, named
# after its place. C or C++ without a main is wrapped in one, after the usual includes.

function source(    head) {
    if (code ~ /int main *\(/)
        return "#line " start " \"" FILENAME "\"\n" code
    head = "#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    head = head "#include <string.h>\n#include <ndexec.h>\n"
    if (language == "cpp")
        head = head "#include <iostream>\n#include <vector>\n#include <ndexec.hpp>\n"
    # Guards make the block's own includes empty when they come again inside main.
    return head includes "int main(void) {\n#line " start " \"" FILENAME "\"\n" code "return 0;\n}\n"
}

language && /^ *```/ {
    page = FILENAME
    gsub(/.*\/|\.md$/, "", page)
    kind = language != "cmake" && code ~ /int main *\(/ ? ".program." : "."
    printf "%s", (language == "cmake" ? code : source()) > (page "-" start kind language)
    language = ""
    next
}
language {
    code = code $0 "\n"
    if (/^ *#include/)
        includes = includes $0 "\n"
}
/^ *```(c|cpp|c\+\+|cmake) *$/ {
    language = $1 == "```c++" ? "cpp" : substr($1, 4)
    code = includes = ""
    start = FNR + 1
}
