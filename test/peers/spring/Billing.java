package peer;

import java.time.Duration;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.requestreply.ReplyingKafkaTemplate;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** A Spring Boot service with no code about correlation IDs: application.properties does it all. */
@SpringBootApplication
public class Billing {
    private static final Logger log = LoggerFactory.getLogger(Billing.class);
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    public static void main(String[] args) {
        SpringApplication.run(Billing.class, args);
    }

    @Bean
    ReplyingKafkaTemplate<String, String, String> template(
            ProducerFactory<String, String> producers,
            ConcurrentKafkaListenerContainerFactory<String, String> containers) {
        // With one partition assigned, a request has kafka_replyPartition.
        var replies = containers.createContainer(new TopicPartitionOffset("stock.replies", 2, 0L));
        replies.getContainerProperties().setGroupId("billing-replies");
        var template = new ReplyingKafkaTemplate<>(producers, replies);
        template.setDefaultReplyTimeout(PATIENCE);
        template.setObservationEnabled(true); // the property covers only Boot's own template
        containers.setReplyTemplate(template);
        return template;
    }

    @RestController
    static class Web {
        private final ReplyingKafkaTemplate<String, String, String> kafka;
        private final RestClient ledger;

        Web(ReplyingKafkaTemplate<String, String, String> kafka, RestClient.Builder http, @Value("${ledger.url}") String url) {
            this.kafka = kafka;
            this.ledger = http.baseUrl(url).build();
        }

        @GetMapping("/ready")
        void ready() {}

        /** Asks Go over Kafka, then tells Go over HTTP. */
        @GetMapping("/charge")
        String charge(@RequestParam String order) throws Exception {
            log.info("charging {}", order);
            var reply = kafka.sendAndReceive(new ProducerRecord<>("stock.requests", order)).get();
            log.info("stock answered {}", reply.value());
            ledger.get().uri("/book?order={order}", order).retrieve().toBodilessEntity();
            log.error("receipt not printed for {}", order, new IllegalStateException("out of paper"));
            return "charged";
        }
    }

    @Component
    static class Invoices {
        /** Answers Go over Kafka. */
        @KafkaListener(topics = "invoice.requests")
        @SendTo
        String invoice(String order) {
            log.info("invoicing {}", order);
            return order;
        }
    }
}
