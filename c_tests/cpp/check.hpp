// The checks of the C++ tests. The first to fail ends the program.
#ifndef CHECK_HPP
#define CHECK_HPP

#include <cstdio>
#include <cstdlib>
#include <ndexec.hpp>

inline void expect(bool condition, const char *file, int line, const char *text) {
    if (!condition) {
        std::fprintf(stderr, "%s:%d: expected %s\n", file, line, text);
        std::exit(EXIT_FAILURE);
    }
}

template <class Call> bool throwsError(Call call, NdxStatus status, const char *text) {
    try {
        call();
    } catch (const ndexec::Error &error) {
        return error.status() == status && std::strstr(error.what(), text);
    }
    return false;
}

#define CHECK(...) expect(__VA_ARGS__, __FILE__, __LINE__, #__VA_ARGS__)
#define HOLDS(array, ...) CHECK((array).values == decltype((array).values){__VA_ARGS__})
#define THROWS(call, status, text) CHECK(throwsError([&] { call; }, NDX_STATUS_##status, text))

#endif
