package ndexec;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.function.Executable;

final class Checks {
    private Checks() {}

    /** [[1, 2, 3], [4, 5, 6]] */
    static NdArray matrix() {
        return NdArray.of(1f, 2, 3, 4, 5, 6).reshape(2, 3);
    }

    static NdArray floats(long... shape) {
        return NdArray.allocate(DType.F32, shape);
    }

    static void assertValues(NdArray actual, double... expected) {
        assertArrayEquals(expected, actual.toDoubleArray(), 1e-6);
    }

    static NdexecException assertRefused(Status status, Executable call) {
        NdexecException refusal = assertThrows(NdexecException.class, call);
        assertEquals(status, refusal.status(), refusal.getMessage());
        return refusal;
    }
}
