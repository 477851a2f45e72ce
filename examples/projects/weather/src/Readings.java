import java.util.Arrays;

/** Summaries of a weather station's measurements. */
public final class Readings {
    public static double dewPoint(double celsius, double humidity) {
        double gamma = Math.log(humidity / 100) + 17.62 * celsius / (243.12 + celsius);
        return 243.12 * gamma / (17.62 - gamma);
    }

    public static double[] smooth(double[] samples, int radius) {
        double[] result = new double[samples.length];
        for (int i = 0; i < samples.length; i++) {
            int from = Math.max(0, i - radius);
            int to = Math.min(samples.length, i + radius + 1);
            double[] window = Arrays.copyOfRange(samples, from, to);
            Arrays.sort(window);
            result[i] = window[window.length / 2];
        }
        return result;
    }

    public static double prevailingWind(double[] bearings) {
        double east = 0;
        double north = 0;
        for (double bearing : bearings) {
            double angle = Math.toRadians(bearing);
            east += Math.sin(angle);
            north += Math.cos(angle);
        }
        double degrees = Math.toDegrees(Math.atan2(east, north));
        return (degrees + 360) % 360;
    }
}
