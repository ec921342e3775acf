// A UNO bot. Each line that it reads is a word, and then key=value pairs, such as:
//   decision table=1 phase=turn legal_actions=R5,W:R,W:Y,W:G,W:B,draw hand=R5,G2,W top=R9 ...
// It answers a `decision` with one action. `start`, `event` and `end` lines need no answer.
// Many tables are open at once, so keep any memory by table. Print all else to System.err.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;

public class Bot {
    static String choose(Map<String, String> decision) {
        String[] actions = decision.get("legal_actions").split(",");
        String[] hand = decision.get("hand").split(",");
        String best = actions[0]; // With no card to play: draw, pass or accept.
        int bestMerit = -100;
        for (String action : actions) {
            if (!Character.isUpperCase(action.charAt(0))) continue; // It plays no card.
            boolean wild = action.startsWith("W");
            char color = action.charAt(wild ? action.length() - 1 : 0); // A wild names its colour.
            int merit = wild ? -20 : 0; // Save wilds for last.
            for (String card : hand) {
                if (card.charAt(0) == color) merit++;
            }
            if (merit > bestMerit) {
                best = action;
                bestMerit = merit;
            }
        }
        return best;
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            if (!line.startsWith("decision ")) continue;
            Map<String, String> fields = new HashMap<>();
            for (String pair : line.split(" ")) {
                int equals = pair.indexOf('=');
                if (equals > 0) fields.put(pair.substring(0, equals), pair.substring(equals + 1));
            }
            System.out.println(choose(fields));
            System.out.flush();
        }
    }
}
