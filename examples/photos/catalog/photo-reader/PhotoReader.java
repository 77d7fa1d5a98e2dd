import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Adds each message of an SQS queue to a file, as one line. It needs nothing but the JDK. */
public class PhotoReader {
    private static final URI ENDPOINT = URI.create(System.getenv("AWS_ENDPOINT_URL")).resolve("/");
    private static final Path PHOTOS = Path.of(System.getenv("STATE_DIRECTORY"), "photos");
    private static final Path CONNECTED = Path.of(System.getenv("RUNTIME_DIRECTORY"), "connected");
    private static final HttpClient HTTP = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public static void main(String[] arguments) throws Exception {
        while (true) {
            try {
                receive(Files.exists(CONNECTED) ? 20 : 0);
                Files.writeString(CONNECTED, "");
            } catch (IOException failure) {
                // A new key takes some seconds to be accepted.
                System.err.println("cannot read the queue: " + failure);
                Files.deleteIfExists(CONNECTED);
                Thread.sleep(2000);
            }
        }
    }

    private static void receive(int seconds) throws Exception {
        String answer = call("ReceiveMessage", "\"MaxNumberOfMessages\":1,\"WaitTimeSeconds\":" + seconds);
        String body = field(answer, "Body");
        if (body != null) {
            Files.writeString(PHOTOS, unescape(body) + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            call("DeleteMessage", "\"ReceiptHandle\":\"" + field(answer, "ReceiptHandle") + "\"");
        }
    }

    /** Returns a JSON string as it is written, without its quotes, or null. */
    private static String field(String json, String name) {
        Matcher found = Pattern.compile("\"" + name + "\"\\s*:\\s*\"((?:[^\"\\\\]++|\\\\.)*+)\"").matcher(json);
        return found.find() ? found.group(1) : null;
    }

    /** Turns line breaks and other control characters into spaces. */
    private static String unescape(String text) {
        return Pattern.compile("\\\\(u....|.)").matcher(text).replaceAll(escape -> {
            String code = escape.group(1);
            char c = code.length() > 1 ? (char) Integer.parseInt(code.substring(1), 16) : "bfnrt".contains(code) ? ' ' : code.charAt(0);
            return Matcher.quoteReplacement(String.valueOf(c < ' ' ? ' ' : c));
        });
    }

    private static String call(String action, String fields) throws Exception {
        String body = "{\"QueueUrl\":\"" + System.getenv("QUEUE_URL") + "\"," + fields + "}";
        String time = DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").format(ZonedDateTime.now(ZoneOffset.UTC));
        String target = "AmazonSQS." + action;
        HttpRequest request = HttpRequest.newBuilder(ENDPOINT).timeout(Duration.ofSeconds(40))
                .header("Content-Type", "application/x-amz-json-1.0").header("X-Amz-Date", time).header("X-Amz-Target", target)
                .header("Authorization", signature(time, target, body)).POST(HttpRequest.BodyPublishers.ofString(body)).build();
        HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException(response.body());
        }
        return response.body();
    }

    /** Signs a request with Signature Version 4. */
    private static String signature(String time, String target, String body) throws GeneralSecurityException {
        String scope = time.substring(0, 8) + "/" + System.getenv("AWS_REGION") + "/sqs/aws4_request";
        String names = "host;x-amz-date;x-amz-target";
        String canonical = String.join("\n", "POST", "/", "",
                "host:" + ENDPOINT.getAuthority(), "x-amz-date:" + time, "x-amz-target:" + target, "", names, sha256(body));
        byte[] key = ("AWS4" + System.getenv("AWS_SECRET_ACCESS_KEY")).getBytes(UTF_8);
        for (String part : scope.split("/")) {
            key = hmac(key, part);
        }
        String signed = HexFormat.of().formatHex(hmac(key, String.join("\n", "AWS4-HMAC-SHA256", time, scope, sha256(canonical))));
        return "AWS4-HMAC-SHA256 Credential=" + System.getenv("AWS_ACCESS_KEY_ID") + "/" + scope + ", SignedHeaders=" + names + ", Signature=" + signed;
    }

    private static String sha256(String text) throws GeneralSecurityException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    }

    private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(text.getBytes(UTF_8));
    }
}
