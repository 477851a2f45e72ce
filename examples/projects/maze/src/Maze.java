import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** Finds the shortest way through a grid in which '#' is a wall. */
public final class Maze {
    private static final int[][] MOVES = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};

    public static int shortestPath(String[] grid) {
        int height = grid.length;
        int width = grid[0].length();
        int[] steps = new int[height * width];
        Arrays.fill(steps, -1);
        steps[0] = 0;
        Deque<Integer> queue = new ArrayDeque<>();
        queue.add(0);
        while (!queue.isEmpty()) {
            int cell = queue.poll();
            for (int[] move : MOVES) {
                int row = cell / width + move[0];
                int col = cell % width + move[1];
                boolean inside = row >= 0 && row < height && col >= 0 && col < width;
                if (inside && grid[row].charAt(col) != '#' && steps[row * width + col] < 0) {
                    steps[row * width + col] = steps[cell] + 1;
                    queue.add(row * width + col);
                }
            }
        }
        return steps[steps.length - 1];
    }

    public static void main(String[] args) {
        int length = shortestPath(args);
        String answer = length < 0 ? "No way out" : length + " steps";
        System.out.println(answer);
    }
}
