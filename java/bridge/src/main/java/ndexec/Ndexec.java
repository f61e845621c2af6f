package ndexec;

/** The library's settings, which hold for the whole process. */
public final class Ndexec {
    private Ndexec() {}

    /** The version of the native library. */
    public static String version() {
        return Native.version();
    }

    /** The instruction set in use: "sse2", "avx2", "avx512" or "neon". */
    public static String simdLevel() {
        return Native.simdLevel();
    }

    /** How many threads a large call uses, the caller included. */
    public static int threads() {
        return Native.threads();
    }

    /** Sets the thread count; 0 restores the default. Results do not depend on it. */
    public static void setThreads(int threads) {
        Native.check(Native.setThreads(threads));
    }
}
