// liblife through JNA: java -cp jna.jar Step.java
import com.sun.jna.Library;
import com.sun.jna.Native;

public class Step {
    public interface Life extends Library {
        int life_step(int[] board, int m, int n);

        String life_strerror(int status);
    }

    public static void main(String[] arguments) {
        Life life = Native.load("life", Life.class);
        int m = 4, n = 3;
        int[] board = {0, 1, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0};
        int status = life.life_step(board, m, n);
        if (status != 0) throw new IllegalArgumentException(life.life_strerror(status));
        for (int k = 0; k < m * n; k++) System.out.print(board[k] + (k % n < n - 1 ? " " : "\n"));
    }
}
