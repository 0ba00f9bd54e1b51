package redact_test

// In secrets, «x» marks what must be hidden, and § is a random key made at run time.
var secrets = []string{
	// Data syntaxes
	`host=db password=«hunter2» user=u`, `token="«a b»" password='«c d»' api-key=«e»`, `password=«a,b&c» kept`,
	`password=«x»&user=bob`, `user=bob&pass=«x»&n=1`, `Server=db;Pwd=«x»;Database=shop`,
	`Pwd=«{a;b}»;Database=shop`, `AccountName=a;AccountKey=«§==»;EndpointSuffix=core`, `password=«ab"cd» n=1`, `(password=«x»)`,
	`password   = «hunter2»`, `Password = '«a b»' kept`, `2fa_token=«x»`, `dbPass=«a» userPwd=«b» bypass=c`, `PGPASSWORD=«x» psql`,
	`AWS_SECRET_ACCESS_KEY=«§»`, `password2=«x» password_confirmation=«x»`, `user[password]=«x»&user[name]=bob`,
	`user%5Bpassword%5D=«x»&a=1`, `next=%2Fx%3Ftoken%3D«x»&a=1`, `password\u003d«x» a`, `token=Bearer «x»`, `authorization=Basic «eDp5» kept`,
	`{"user":{"api_key":"«x»"},"b":"kept"}`, `{"password": "«a \" b»", "n": 1}`, `{"pin":«1234»,"n":1}`, `{"cvv": «123»}`,
	"{\"password\":\n  \"«x»\"}", `body="{\"password\":\"«a b»\"}" kept`, `{"credentials":«{"a":"]}","b":"x"}»,"b":"kept"}`,
	`{'password': '«x»', 'n': 1}`, `{:password=>"«x»"}`, `{"password" => "«x»"}`, `{ user: 'bob', token: '«abc»' }`,
	`{"name":"DB_PASSWORD","value":"«x»"}`, `[["authorization","«Basic x»"],["a","b"]]`, `('password', '«x»')`,
	`<u>bob</u><a:Password t="1">«x y»</a:Password>`, `<add password="«x»"/>`, `<token>«<![CDATA[x]]>»</token>`,
	`{User:bob Password:«hunter2» Host:db}`, `&{User:bob Password:«correct horse»}`, `{Password:«a b» Port:1}`, `{Pin:«1234»}`,
	`main.Config{User:"bob", APIKey:"«x»"}`, `map[Authorization:«[Basic x]» kept:1]`, `map[password:«x» user:bob]`,
	`http.Header{"Authorization":«[]string{"Basic x"»}}`,
	`run --password «x» --user bob`, `run -token «x»`, `run --api-key=«x»`, `curl -u «ann:x» http://h`, `curl --user '«ann:x y»' h`,
	`curl -u«ann:x» h`, `curl --user=«ann:x» h`, `APP_KEY=«x» client_key=«y»`,
	`ALTER USER x PASSWORD '«it''s»'`, `CREATE USER x IDENTIFIED BY '«y»'`, `WHERE token = '«x»'`,

	`{'password': b'«x»'}`, `DB_PW=«x» creds=«a:b»`, `['mysql', '--password', '«x»', 'shop']`,
	`mysql -uroot -p«secret» shop`, `exec [mysqldump -h db -p«hunter2» shop]: exit status 2`, `docker login -u bob -p «letmein» h`, `mysql -p'«a b»' shop`,
	`stripe_key=«§» n=1`, `{"openaiKey":"«§»"}`, `X-Functions-Key: «§»`, `maps.key=«x7Kq2/§+Zp9=»`,
	`Println password= «hunter2»`, `Server=db;Password=«correct horse»;Database=shop`, `{Password:«:abc» N:1}`, `{Password:«//abc» N:1}`,
	`map[pin:«1234» user:bob]`, `user:7:password:«x»`, `{"password": «hunter2»}`, `{"n": 1, "token": «abc», "m": 2}`,
	"Content-Disposition: form-data; name=\"password\"\r\n\r\n«a b»\r\n--x", `"name=\"token\"\r\n\r\n«x»\r\n--x"`,

	// A name and a value in fields of their own
	`{Name:DB_PASSWORD Value:«x» From:nil}`, `v1.EnvVar{Name:"DB_PASSWORD", Value:"«x»"}`, `name:"token" value:"«x»"`,
	`<add key="ApiKey" value="«x»"/>`, "- name: DB_PASSWORD\n  value: «x»",

	// Values that could pass for a status, a verdict or a part of a path
	`invalid cvv: «123»`, `wrong card_cvc: «737»`, `invalid otp: «123-456»`, `prod/stripe_key=«§»`,
	`invalid token: «tok-12345678»`, `oauth/token: «§»`,
	"db:\n  password: «unbreakable»\n  host: h", `{user: bob, password: «enchanted»}`, `X-Api-Key: «dev-key-shared»`,

	// Commands
	"[\n  \"--password\",\n  \"«x»\"\n]",
	`["pg" "--password" "«x»" "db"]`, `["curl" "-u" "«bob:x»" "h"]`, `[]string{"curl", "-u", "«bob:x»"}`, `curl -su «bob:x» h`, `curl -u «§»: h`,
	`sshpass -p «hunter2» ssh h`, `["sshpass" "-p" "«hunter2»" "ssh"]`, `["mysql" "-p«hunter2»" "shop"]`,

	// Escaped
	`{&quot;password&quot;:&quot;«a b»&quot;,&quot;n&quot;:1}`, `{&#34;token&#34;: &#34;«x»&#34;}`, `%7B%22password%22%3A%22«a%20b»%22%7D`,
	`{\x22password\x22:\x22«x»\x22}`, `\u003cpassword\u003e«x»\u003c/password\u003e`, `"a\npwd=«x» b"`,
	`https:\/\/«u:pw»@host\/a`, `next=postgres%3A%2F%2F«u%3Apw»%40db`,

	// Headers and YAML
	`Authorization: Basic «eDp5»`, `bad Authorization: Bearer «abc»`, `Authorization: «SSWS §»`, `Authorization: «§»`,
	"Authorization: «AWS4-HMAC-SHA256 Credential=a/b, Signature=c»\r\nHost: h",
	`Cookie: «a=b; c=d»`, `Set-Cookie: «sid=x; HttpOnly»`, `X-Api-Key: «abc»`, `curl -H "X-Auth-Token: «abc»" h`,
	`password: «letmein»`, `user: bob, password: «letmein», n: 1`, "db:\n  secret: «letmein»\n  host: h", `password:  "«a b»" c`,
	`client_secret: «abc»`, `accessToken: «abc»`, `wrong password: «hunter2» for bob`,
	`Authorization: «Digest username="bob", uri="/a", response="abc"»`, `"authorization: «OAuth oauth_token=\"abc\"»" kept`,
	`Stripe-Signature: «t=1,v1=§» kept`, "db:\n  password: «correct horse»\n  host: h",

	// Sentences
	`the password is «hunter2»`, `login with password «Xk29!fjq», refused`, `invalid password "«letmein»" for bob`,
	`token («§») is expired`, `the token is «§»`, `invalid api_key «§»`, `invalid authorization header: «§»`, `signature mismatch: got «§»`,
	`Key (api_token)=(«§») already exists`, `token_b64=«§»`, `private_key_pem=«§»`, `tokens=[«§» «§»] n=1`,
	`invalid token: «§»`, `token: «§» has expired`, `token:  «s3cr3t»`, `bad token «§» from bob`, `invalid API key «§»`,
	`Invalid API Key: «§»`, `Incorrect API key provided: «§». Try again`, `secret key = «§»`, `invalid secret «§»`,
	`token: «4bf92f35-77b3-4da6-a3ce-929d0e0e4736» is unknown`, `sent BEARER «a.s3cr3t» kept`, `Bearer «§», refused`, `bearer «abcdefgh»`,
	`h=Bearer%20«§»`, `refused Basic «dXNlcjpwYXNz»`,

	// Addresses
	`Get "https://«u:pw»@host/a?token=«1»&b=«2»": EOF`, `dial postgres://«u:p@ss»@db:5432/shop failed`, `dial amqp://«u:p/w»@mq failed`,
	`redis://«:pw»@cache:6379/0`, `https://«§»@github.com/a/b`, `mongodb://«u:p»@a:1,b:2/db`, `a=amqp://«u:p»@a,amqp://«v:q»@b`,
	`https://«u:p»@host/users/bob@example.com`, `postgres://«u:p#x?y»@db/shop`, `"postgres://«u:a b»@db/shop"`,
	`parse "http://«u:12/p w#x»@h": invalid port "«:p»" after host`, `GET /a?«s3cr3t-t0ken» and /b#access_token=«x»`,
	`Get "http://h/a?f=«{\"a\":1}»&q=«red shoes»&sig=«x»": EOF`, `see http://h/a?q=«1», then`, `{\"url\":\"http://h/a?q=«1»\"}`,
	`open root:«pw»@tcp(db:3306)/shop`, `root:«p@s/s»@unix(/tmp/s)/shop`, `root:«pw»@/shop`, `root:«pw»@db:3306/shop`, `root:«pw»@(db)/shop`,
	`Post "https://hooks.example.com/services/T024/B01/«§»": EOF`, `POST /hooks/«§» 404`, `https://api.example.com/«bot12345:§»/send`,
	`"GET /reset/«§»/a.png HTTP/1.1" 404`, `hooks.example.com/services/«§» refused`,
	`app:«hunter2»@db failed`, `open app/«pw»@db:1521/ORCL`, `app:«pw»@10.0.0.5/shop`, `app:«pw»@[::1]:3306/shop`, `app:«§»@db.example.com`, `Get "h:8080?appid=«abc»": EOF`,

	// Input that a parser quotes
	"cannot unmarshal !!str `«abc»` into int", `converting driver.Value type []uint8 ("«x»") to a int`, `invalid value "«x»" for flag -port`,
	`pq: invalid input syntax for type uuid: "«abc»"`,
	`strconv.Atoi: parsing "«12x4»": invalid syntax`, `parsing time "«x»" as "2006": cannot parse "«x»" as "2006"`,
	`malformed MIME header: missing colon: "«X-Key abc»"`, `malformed MIME header line: «X Key: abc»`, `malformed HTTP response "«abc»"`,

	// Cut off
	`{"password":"«hun»`, `password=«hun»…`, `postgres://«u:hun»`, `open root:«hun»…`, `<password>«hun»`, `POST /hooks/«x7Kq2Zp9»…`,
	`{"credentials":«{"a":"x»`, `{"token":«[must be set password=x»`, `strconv.Atoi: parsing "«12»`,
}

var ordinary = []string{
	``, `invalid token: expired`, `token: expired`, `auth: user not found`, `missing bearer token in request`, `invalid bearer token`,
	`token_count=512 signature_valid=false max_tokens=5 author=ann passed=true bypass=1 cache_key=a`, `has_token=true password= user=bob`,
	`/app/auth/token.go:42 +0x1d`, `auth/password.go:17`, `credentials.go:9: bad`, `at com.shop.Auth.token(Auth.java:42)`,
	`File "/app/auth/token.py", line 42, in get_token`, `    token = fetch_token(user)`, `if token == expected {`, `Auth::Token::Expired`,
	`/root/go/pkg/mod/github.com/twmb/franz-go/pkg/kfake@v0.0.0-20260918054303-01f206a7e32c/a.go:1`, `C:/go/pkg/mod/x@v1.2.3/a.go:1`,
	`/var/lib/docker/containers/4bf92f3577b34da6a3ce929d0e0e47364bf92f3577b34da6a3ce929d0e0e4736/a.log`,
	`refresh token: oauth2: cannot fetch token: 401 Unauthorized`, `verify signature: crypto/rsa: verification error`,
	`hash password: bcrypt: password length exceeds 72 bytes`, `check password: mismatch`, `password: too short`, `read password: EOF`,
	`password: must be at least 8 characters`, `load secret: open /run/secrets/db: no such file or directory`, `read token: /etc/token`,
	`open /var/run/secrets/token: permission denied`, `parse token: illegal base64 data at input byte 4`, `token: x509: certificate has expired`,
	`load api_key: parse config: bad indent`, `check password: open /etc/shadow`, `get session: redis: nil`, `get session: context deadline exceeded`, `read cookie: http: named cookie not present`,
	`authorization: permission denied`, `Authorization: missing header`, `authorization: Bearer token missing`, `api_key: required`,
	`jwt: token is expired by 1h2m`, `signature: ed25519 check failed`, `token: RS256 is not allowed`, `unexpected token: "}"`,
	`get secret: "db-creds" not found`, `read "db-password": not found`, `secret "db" not found`, `fetch token: Post "https://auth/token": EOF`,
	`jwt.exceptions.InvalidSignature: Signature has expired`, `transport: authentication handshake failed: EOF`,
	`pq: password authentication failed for user "bob"`, `Access denied for user 'root'@'localhost' (using password: YES)`,
	`dial tcp auth:8080: connection refused`, `lookup user-auth:50051`, `http://auth:8080/token`, `arn:aws:secretsmanager:eu-west-1:1:secret:db`,
	`{User:bob Password: Host:db}`, `{Token:<nil> N:1}`, `{"token":null,"password":"","auth":false}`, `auth=failed session=closed`,
	`WHERE token = $1 AND password = ?`, `msg="empty token=" user="bob"`, `run --no-password --user bob`, `flag --token is required`,
	`refresh_token: invalid_grant`, `api_key: not_found`, `run --user=bob -usage: x`, `.git/objects/4bf92f3577b34da6a3ce929d0e0e4736`,
	`docker run -u 1000:1000 x`, `usage: login <password> <host>`, `basic checks of a bearer token: id = ? ok?`, `Basic authentication failed`,
	`Bearer realm="shop", error="invalid_token"`, `Bearer authentication`, `WWW-Authenticate: Basic realm="shop"`,
	`Get "http://host:80/a": no mail for "me@example.com"`, `GET http://host:80/@me failed`, `http://host:8080/users/bob@example.com`,
	`http://[::1]:80/a@b`, `mailto:bob@example.com`, `git@github.com:a/b.git`, `nginx:1.27@sha256:4bf92f35`, `http://h/docs#install`, `is it /tmp? no`,
	`http://h/a?`, `see http://localhost:8080`, `load: parsing "config.yaml": bad indent`, `npm_config_cache sk-learn ASIA-PACIFIC task-runner-4bf92f3577b34da6`,
	`-----BEGIN CERTIFICATE-----`, `password=REDACTED token=[masked] http://REDACTED@h/a?b=REDACTED`, `the text was cut he…`,
	`trace_id=4bf92f3577b34da6a3ce929d0e0e4736 hop_id=00f067aa0ba902b7 correlation_id=host/Ab3dEf9hIjKlMn0pQrStUv-000001`,
	`idempotency_key=4bf92f3577b34da6a3ce929d0e0e4736 cacheKey=4bf92f3577b34da6a3ce929d0e0e4736 s3_key=4bf92f3577b34da6a3ce929d0e0e4736`,
	`key=4bf92f3577b34da6a3ce929d0e0e4736 monkey=4bf92f3577b34da6a3ce929d0e0e4736 stripe_key=missing ssh_key=/home/bob/.ssh/id_ed25519`,
	`mkdir -p build`, `psql -U bob -p5432`, `mysql -u root -p shop`, `docker run -u 1000 -p 8080:80 x`, `find . -user bob -print`, `ps -u bob -p 1234`,
	`run -user bob -port=8080 -page-size 5`, `mysql -p`,
	`create session: 10.0.0.5:9042`, `missing secret: STRIPE_API_KEY_V2`, `unsupported auth: SCRAM-SHA-256`, `read password: interrupted`, `sig=SIGTERM`,
	`{"errors":{"password":["is too short"],"token":"must be set"}}`, `    token = request.headers["X-Id"]`, `    password = self.config.password`,
	`session=42 pass=12`, `{Session:42 User:7}`, `get access_token: 401`, `reset password: throttled`, `get api_key: ThrottlingException`,
	`load secret: prod/db-v2`, `create session: db-1.internal:9042`, `auth:user not found`, `no bearer supplied`, `invalid Bearer signature: bad`,
	`the password is incorrect`, `password is 7 characters long`, `msg="bad password " user="bob"`, `password= is empty`, `invalid token value: expired`,
	`{Name:PORT Value:80}`, `auth failed 4bf92f3577b34da6a3ce929d0e0e4736`, `token_id=4bf92f3577b34da6a3ce929d0e0e4736`, `{Email:bob1990@example.com}`,
	`["run" "--token" "--verbose"]`, `flag "--token" is required`, `Devise::Password::Reset`, `{"session":42}`, "errors:\n  password: too short",
	`library/nginx@sha256:4bf92f35`, `actions/setup@v4: failed`, `cannot parse 'timeout' as int`, `authorization: Role admin2 is required`, `authorization: Policy denied=true`,
	`rpc error: code = Unauthenticated desc = invalid token`, `/hipstershop.ProductCatalogService/GetProduct`,
}

var ordinaryPaths = []string{
	"", "/", "/api/v1/orders/12345", "/orders/4bf92f35-77b3-4da6-a3ce-929d0e0e4736/items", "/o/4BF92F35-77B3-4DA6-A3CE-929D0E0E4736.json",
	"/o/01ARZ3NDEKTSV4RRFFQ69G5FAV", "/o/order_01arz3ndektsv4rrffq69g5fav", "/o/0ujtsYcgvSTl8PAuAdqWYSMnLOv", "/o/507f1f77bcf86cd799439011",
	"/n/123456789012345678901234567890", "/o/ORD20260301000012345678", "/docs/internationalization", "/blog/how-to-do-it-in-go-on-a-pc-in-2026",
	"/rpc/GetOAuth2TokenByUserID", "/opentelemetry.proto.collector.trace.v1.TraceService/Export", "/pods/checkout-7d9f8b6c5d-x2x4z",
	"/wiki/%E4%BD%A0%E5%A5%BD%E4%B8%96%E7%95%8C%E4%BD%A0", "/.well-known/openid-configuration", "/at/2026-03-01T12:00:00.000Z",
	"/users/firstname.lastname@example.com", "/api/listHTTPHealthChecksForProject", "/SUBSCRIPTION_RENEWAL_REMINDERS",
}
