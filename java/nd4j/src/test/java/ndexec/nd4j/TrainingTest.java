package ndexec.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.dataset.DataSet;

class TrainingTest {
    private final NdexecExecutioner executioner = NdexecExecutioner.get();

    @AfterEach
    void restoreMode() {
        executioner.setMode(NdexecExecutioner.Mode.ON);
    }

    private double[] scores(Networks kind, NdexecExecutioner.Mode mode, int steps) {
        executioner.setMode(mode);
        MultiLayerNetwork network = kind.create();
        DataSet batch = kind.batch();
        executioner.statistics().reset();
        return IntStream.range(0, steps)
                .mapToDouble(step -> {
                    network.fit(batch);
                    return network.score();
                })
                .toArray();
    }

    @ParameterizedTest
    @EnumSource
    void reachesTheScoresOfStockNd4j(Networks kind) {
        double[] stock = scores(kind, NdexecExecutioner.Mode.OFF, 15);
        assertEquals(0, executioner.statistics().shareTaken());
        assertArrayEquals(stock, scores(kind, NdexecExecutioner.Mode.ON, 15), 1e-4);
        assertTrue(stock[14] < stock[0] - 0.02, "nothing was learnt: " + Arrays.toString(stock));
        assertTrue(executioner.statistics().shareTaken() > 0.7, executioner.statistics()::toString);
    }

    @ParameterizedTest
    @EnumSource
    void everyOpOfAStepIsVerified(Networks kind) {
        scores(kind, NdexecExecutioner.Mode.VERIFY, 2);
        assertTrue(executioner.statistics().taken().containsKey("adam_updater"), executioner.statistics()::toString);
        assertEquals(Map.of(), executioner.statistics().mismatched());
    }
}
