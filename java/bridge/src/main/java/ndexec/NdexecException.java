package ndexec;

import java.util.Arrays;

/** The library refused a call, and left its outputs untouched. The message is the library's own. */
public final class NdexecException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Status status;

    NdexecException(int status, String message) {
        super(message);
        this.status = Arrays.stream(Status.values()).filter(known -> known.number == status).findAny().orElseThrow();
    }

    /** The kind of fault. */
    public Status status() {
        return status;
    }
}
