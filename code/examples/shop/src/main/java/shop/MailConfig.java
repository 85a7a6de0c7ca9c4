package shop;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Wrong on purpose. To see how, run: poollab explain code/examples/shop */
@Configuration
@EnableAsync
class MailConfig {
    private static final int MOST_MAILS = 40;

    @Bean
    ThreadPoolTaskExecutor mailPool() {
        ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
        pool.setCorePoolSize(4);
        pool.setMaxPoolSize(MOST_MAILS);
        pool.setThreadNamePrefix("mail-");
        return pool;
    }
}
