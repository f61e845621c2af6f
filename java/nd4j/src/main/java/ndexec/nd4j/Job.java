package ndexec.nd4j;

import org.nd4j.linalg.api.ndarray.INDArray;

/** How ndexec would run one op. Its outputs exist, but are not yet attached to the op. */
final class Job {
    final INDArray[] outputs;
    private final Runnable work;

    /** If the work throws, it has written nothing. */
    Job(Runnable work, INDArray... outputs) {
        this.work = work;
        this.outputs = outputs;
    }

    INDArray[] run() {
        work.run();
        return outputs;
    }
}
