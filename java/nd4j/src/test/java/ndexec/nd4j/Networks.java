package ndexec.nd4j;

import java.util.Random;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions;

/** Two small DL4J networks with their data, the same on every run. The benchmarks use them too. */
public enum Networks {
    /** 784-256-128-10 on batches of 128. */
    DENSE {
        @Override
        Layer[] layers() {
            return new Layer[] {new DenseLayer.Builder().nIn(784).nOut(256).activation(Activation.RELU).build(),
                    new DenseLayer.Builder().nIn(256).nOut(128).activation(Activation.TANH).build(),
                    new OutputLayer.Builder(LossFunctions.LossFunction.MCXENT)
                            .nIn(128)
                            .nOut(CLASSES)
                            .activation(Activation.SOFTMAX)
                            .build()};
        }

        @Override
        public DataSet batch() {
            return new DataSet(features(128, 784), labels(128));
        }
    },
    /** 32 inputs and 64 cells, on batches of 32 sequences of 20 steps. */
    LSTM {
        @Override
        Layer[] layers() {
            return new Layer[] {new org.deeplearning4j.nn.conf.layers.LSTM.Builder()
                                        .nIn(32)
                                        .nOut(64)
                                        .activation(Activation.TANH)
                                        .build(),
                    new RnnOutputLayer.Builder(LossFunctions.LossFunction.MCXENT)
                            .nIn(64)
                            .nOut(CLASSES)
                            .activation(Activation.SOFTMAX)
                            .build()};
        }

        @Override
        public DataSet batch() {
            return new DataSet(features(32, 32, 20), labels(32 * 20).reshape(32, 20, CLASSES).permute(0, 2, 1).dup());
        }
    };

    private static final int CLASSES = 10;

    abstract Layer[] layers();

    public abstract DataSet batch();

    public MultiLayerNetwork create() {
        MultiLayerNetwork network = new MultiLayerNetwork(
                new NeuralNetConfiguration.Builder().seed(1).updater(new Adam(1e-3)).l2(1e-4).list(layers()).build());
        network.init();
        return network;
    }

    static INDArray features(long... shape) {
        double[] values = new Random(2).doubles(Shape.lengthOf(shape), -1, 1).toArray();
        return Nd4j.createFromArray(values).castTo(DataType.FLOAT).reshape(shape);
    }

    static INDArray labels(int rows) {
        float[][] oneHot = new float[rows][CLASSES];
        Random random = new Random(3);
        for (float[] row : oneHot) {
            row[random.nextInt(CLASSES)] = 1;
        }
        return Nd4j.createFromArray(oneHot);
    }
}
