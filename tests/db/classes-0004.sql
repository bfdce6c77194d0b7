BEGIN TRANSACTION;
CREATE TABLE accounts (
	id VARCHAR(32) NOT NULL,
	class_id VARCHAR(32),
	login TEXT NOT NULL,
	handle TEXT NOT NULL,
	name TEXT NOT NULL,
	removed DATETIME,
	password TEXT,
	created DATETIME NOT NULL,
	CONSTRAINT pk_accounts PRIMARY KEY (id),
	CONSTRAINT uq_accounts_class_id UNIQUE (class_id, handle),
	CONSTRAINT fk_accounts_id FOREIGN KEY(id) REFERENCES owners (id) ON DELETE CASCADE,
	CONSTRAINT fk_accounts_class_id FOREIGN KEY(class_id) REFERENCES classes (id) ON DELETE CASCADE
);
INSERT INTO "accounts" VALUES('a91111f9055195e2d52091772f5a65ae',NULL,'lms-9c3e2a5a','lms-9c3e2a5a','Grace',NULL,NULL,'2027-01-04 22:51:00.642433');
INSERT INTO "accounts" VALUES('32c012f5805e1fd50a759f281af44a13','8368d03c8f72f57c462dadc48610942e','lms-595dba43','lms-595dba43','Ada',NULL,NULL,'2027-01-04 22:51:00.950226');
INSERT INTO "accounts" VALUES('25b4eec9913312fd1940e30178eb87a8',NULL,'ada','ada','Ada',NULL,'$argon2id$v=19$m=19456,t=2,p=1$jS71dZC3BCBPWKH7oTyyJQ$7dHTumPPfpJlnR2O3rnJjKICsX+F5u8rEh74F7fnyYg','2027-01-04 22:51:01.423715');
INSERT INTO "accounts" VALUES('ce3c00c15d36807eb4ea0aa8bb18d0e7','d544638d417c805f63cafbf7b3b8cb72','1001','1001','Sam',NULL,'$argon2id$v=19$m=19456,t=2,p=1$9eG1epsHebnlgxUHlnRNYQ$sj5Toxx5XQz2LBmdzUUU31vkzJKTYyNd2yfA5tFnC44','2027-01-04 22:51:01.589383');
INSERT INTO "accounts" VALUES('8eb28472c6ea5c023509a23b20935114','d544638d417c805f63cafbf7b3b8cb72','1002','1002','Kim',NULL,'$argon2id$v=19$m=19456,t=2,p=1$ppz1WkPSmSJqgdIL/iqYbA$xYZLVqh8almOvParHq4KG3cnhExPNE/we+CqeFV3z0c','2027-01-04 22:51:01.617345');
INSERT INTO "accounts" VALUES('bed7c5aceb52e4181eb5a747e9804fc3','d544638d417c805f63cafbf7b3b8cb72','1003','1003','Lee','2027-01-04 22:51:01.822254','$argon2id$v=19$m=19456,t=2,p=1$CRFXW6/lmzf8V2hiFpP18Q$cir7b+VaY02cyRXKYZh9GetCKyIgXbVZO+tnzMcM+CY','2027-01-04 22:51:01.643419');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
CREATE TABLE assigned (
	sitting_id VARCHAR(32) NOT NULL,
	item_id VARCHAR(32) NOT NULL,
	account_id VARCHAR(32) NOT NULL,
	CONSTRAINT pk_assigned PRIMARY KEY (sitting_id),
	CONSTRAINT fk_assigned_sitting_id FOREIGN KEY(sitting_id) REFERENCES sittings (id) ON DELETE CASCADE,
	CONSTRAINT fk_assigned_item_id FOREIGN KEY(item_id) REFERENCES items (id) ON DELETE CASCADE,
	CONSTRAINT fk_assigned_account_id FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "assigned" VALUES('da05d35252a145c964b16367c77e4694','ea516588b136d2fb73756dc8c82d4eda','32c012f5805e1fd50a759f281af44a13');
INSERT INTO "assigned" VALUES('e1732901d02bf5dc69e3542444da6dca','c25ef4491396f90ad91d0f5358643919','32c012f5805e1fd50a759f281af44a13');
INSERT INTO "assigned" VALUES('b150a20ef9fffade49f7b9e6e4bc2a49','432e9243b2d2a34bd6e32089cde39bcd','a91111f9055195e2d52091772f5a65ae');
INSERT INTO "assigned" VALUES('5cb59cd8d580b5638892b2d97a523c4f','34c444f81e99284de0b27c933230d6ad','a91111f9055195e2d52091772f5a65ae');
INSERT INTO "assigned" VALUES('ee860e517f6ec355aa0ea794bf715be2','977a5d7528b20f645a1610dcdcd8d7b7','ce3c00c15d36807eb4ea0aa8bb18d0e7');
INSERT INTO "assigned" VALUES('32ddc6f033a6f7fbc895457145961852','383a1ea6667eaaf8bdd845dadfbe1874','ce3c00c15d36807eb4ea0aa8bb18d0e7');
INSERT INTO "assigned" VALUES('7063a68bd65047a640b8b6d9c5fb0030','977a5d7528b20f645a1610dcdcd8d7b7','8eb28472c6ea5c023509a23b20935114');
INSERT INTO "assigned" VALUES('55db3fc12d9627d093e9e34c9967102e','383a1ea6667eaaf8bdd845dadfbe1874','8eb28472c6ea5c023509a23b20935114');
INSERT INTO "assigned" VALUES('2e5cfb64abdca5520bd4b346705e60b7','977a5d7528b20f645a1610dcdcd8d7b7','8eb28472c6ea5c023509a23b20935114');
INSERT INTO "assigned" VALUES('850ac73d8b0e0179133b674110c7b057','977a5d7528b20f645a1610dcdcd8d7b7','bed7c5aceb52e4181eb5a747e9804fc3');
INSERT INTO "assigned" VALUES('01bb73a2c38ec33f354b8a873cfb8a4c','383a1ea6667eaaf8bdd845dadfbe1874','bed7c5aceb52e4181eb5a747e9804fc3');
CREATE TABLE assignments (
	id VARCHAR(32) NOT NULL,
	class_id VARCHAR(32) NOT NULL,
	title TEXT NOT NULL,
	opens DATETIME NOT NULL,
	due DATETIME,
	late_days INTEGER NOT NULL,
	late_percent INTEGER NOT NULL,
	withdrawn BOOLEAN NOT NULL,
	created DATETIME NOT NULL,
	CONSTRAINT pk_assignments PRIMARY KEY (id),
	CONSTRAINT fk_assignments_class_id FOREIGN KEY(class_id) REFERENCES classes (id) ON DELETE CASCADE
);
INSERT INTO "assignments" VALUES('be7e0f5f134a904ff9155a17ccc30537','8368d03c8f72f57c462dadc48610942e','A sample lesson','2027-01-04 22:51:00.843988',NULL,0,0,0,'2027-01-04 22:51:00.843998');
INSERT INTO "assignments" VALUES('773e49d7b2f6083baab5fc3cb924b599','1f4d812bce824998067aa6a2bdee9c2b','A sample lesson','2027-01-04 22:51:00.843988',NULL,0,0,0,'2027-01-04 22:51:01.195019');
INSERT INTO "assignments" VALUES('4664ed32fd2813c96ca0d1d08d348be0','d544638d417c805f63cafbf7b3b8cb72','Week 1','2027-01-01 09:00:00.000000','2027-01-03 23:59:00.000000',30,50,0,'2027-01-04 22:51:01.651857');
CREATE TABLE attempts (
	id INTEGER NOT NULL,
	sitting_id VARCHAR(32) NOT NULL,
	token VARCHAR(32) NOT NULL,
	raw JSON NOT NULL,
	hints INTEGER NOT NULL,
	revealed BOOLEAN NOT NULL,
	created DATETIME NOT NULL,
	CONSTRAINT pk_attempts PRIMARY KEY (id),
	CONSTRAINT uq_attempts_sitting_id UNIQUE (sitting_id, token),
	CONSTRAINT fk_attempts_sitting_id FOREIGN KEY(sitting_id) REFERENCES sittings (id) ON DELETE CASCADE
);
INSERT INTO "attempts" VALUES(1,'e1732901d02bf5dc69e3542444da6dca','21c7823dd02ff6762f10d4c6d6641f14','["9202"]',0,0,'2027-01-04 22:51:01.044025');
INSERT INTO "attempts" VALUES(2,'a6cb23a29bef47ecb3fb7586af90ddf2','fbe6c0c5d8369f07bd294714946dff44','["5", "7"]',0,0,'2027-01-04 22:51:01.549042');
INSERT INTO "attempts" VALUES(3,'a6cb23a29bef47ecb3fb7586af90ddf2','b8cf6f8638cb5bf65385252a5b7d2133','["7", "11"]',0,0,'2027-01-04 22:51:01.558898');
INSERT INTO "attempts" VALUES(4,'ee860e517f6ec355aa0ea794bf715be2','07fdbb97eaca93f6f58033f731450abc','["7656289"]',0,0,'2027-01-04 22:51:01.683670');
INSERT INTO "attempts" VALUES(5,'ee860e517f6ec355aa0ea794bf715be2','7f4119a6dc78b28ad0067cf1e6c05dfc','["5534"]',1,0,'2027-01-04 22:51:01.698908');
INSERT INTO "attempts" VALUES(6,'2e5cfb64abdca5520bd4b346705e60b7','217c1b20306126b4560a11a0793b0a0f','["4298"]',0,0,'2027-01-04 22:51:01.744711');
INSERT INTO "attempts" VALUES(7,'850ac73d8b0e0179133b674110c7b057','9bed2814b593b2c661fe88e854db5b16','["1"]',0,0,'2027-01-04 22:51:01.761812');
CREATE TABLE classes (
	id VARCHAR(32) NOT NULL,
	title TEXT NOT NULL,
	zone TEXT NOT NULL,
	code VARCHAR(16) NOT NULL,
	joinable BOOLEAN NOT NULL,
	created DATETIME NOT NULL,
	CONSTRAINT pk_classes PRIMARY KEY (id),
	CONSTRAINT uq_classes_code UNIQUE (code)
);
INSERT INTO "classes" VALUES('8368d03c8f72f57c462dadc48610942e','Coding theory c1','UTC','RTK4GZWR9K',0,'2027-01-04 22:51:00.641274');
INSERT INTO "classes" VALUES('1f4d812bce824998067aa6a2bdee9c2b','Coding theory c2','UTC','NY4MH3RZRD',0,'2027-01-04 22:51:01.193057');
INSERT INTO "classes" VALUES('d544638d417c805f63cafbf7b3b8cb72','Ada''s class','Europe/Lisbon','JHWZGEXRGS',1,'2027-01-04 22:51:01.433371');
CREATE TABLE extensions (
	assignment_id VARCHAR(32) NOT NULL,
	account_id VARCHAR(32) NOT NULL,
	due DATETIME NOT NULL,
	CONSTRAINT pk_extensions PRIMARY KEY (assignment_id, account_id),
	CONSTRAINT fk_extensions_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id) ON DELETE CASCADE,
	CONSTRAINT fk_extensions_account_id FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "extensions" VALUES('4664ed32fd2813c96ca0d1d08d348be0','8eb28472c6ea5c023509a23b20935114','2027-01-20 12:00:00.000000');
CREATE TABLE failures (
	id VARCHAR(32) NOT NULL,
	tries INTEGER NOT NULL,
	latest DATETIME NOT NULL,
	CONSTRAINT pk_failures PRIMARY KEY (id)
);
INSERT INTO "failures" VALUES('7ffd1ef55375667a5ed5741c9e340090',1,'2027-01-04 22:51:01.837406');
INSERT INTO "failures" VALUES('3e9af56092fe5b00872628085d9d294a',1,'2027-01-04 22:51:01.838142');
CREATE TABLE hints (
	sitting_id VARCHAR(32) NOT NULL,
	level INTEGER NOT NULL,
	revealed BOOLEAN NOT NULL,
	created DATETIME NOT NULL,
	CONSTRAINT pk_hints PRIMARY KEY (sitting_id, level),
	CONSTRAINT fk_hints_sitting_id FOREIGN KEY(sitting_id) REFERENCES sittings (id) ON DELETE CASCADE
);
INSERT INTO "hints" VALUES('ee860e517f6ec355aa0ea794bf715be2',1,0,'2027-01-04 22:51:01.692113');
INSERT INTO "hints" VALUES('7063a68bd65047a640b8b6d9c5fb0030',1,0,'2027-01-04 22:51:01.719467');
INSERT INTO "hints" VALUES('7063a68bd65047a640b8b6d9c5fb0030',2,1,'2027-01-04 22:51:01.725877');
CREATE TABLE items (
	id VARCHAR(32) NOT NULL,
	assignment_id VARCHAR(32) NOT NULL,
	exercise TEXT NOT NULL,
	points FLOAT NOT NULL,
	tries INTEGER,
	position INTEGER,
	CONSTRAINT pk_items PRIMARY KEY (id),
	CONSTRAINT fk_items_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id) ON DELETE CASCADE
);
INSERT INTO "items" VALUES('ea516588b136d2fb73756dc8c82d4eda','be7e0f5f134a904ff9155a17ccc30537','sample/varied',1.0,3,0);
INSERT INTO "items" VALUES('c25ef4491396f90ad91d0f5358643919','be7e0f5f134a904ff9155a17ccc30537','sample/double',1.0,3,1);
INSERT INTO "items" VALUES('432e9243b2d2a34bd6e32089cde39bcd','773e49d7b2f6083baab5fc3cb924b599','sample/varied',1.0,3,0);
INSERT INTO "items" VALUES('34c444f81e99284de0b27c933230d6ad','773e49d7b2f6083baab5fc3cb924b599','sample/double',1.0,3,1);
INSERT INTO "items" VALUES('977a5d7528b20f645a1610dcdcd8d7b7','4664ed32fd2813c96ca0d1d08d348be0','sample/double',4.0,3,0);
INSERT INTO "items" VALUES('383a1ea6667eaaf8bdd845dadfbe1874','4664ed32fd2813c96ca0d1d08d348be0','sample/varied',1.0,NULL,1);
CREATE TABLE learners (
	id VARCHAR(32) NOT NULL,
	owner_id VARCHAR(32) NOT NULL,
	created DATETIME NOT NULL, expires DATETIME,
	CONSTRAINT pk_learners PRIMARY KEY (id),
	CONSTRAINT fk_learners_owner_id FOREIGN KEY(owner_id) REFERENCES owners (id) ON DELETE CASCADE
);
INSERT INTO "learners" VALUES('7f98ac686a8f8a84b70b9b76adad7051','32c012f5805e1fd50a759f281af44a13','2027-01-04 22:51:00.954870','2027-01-05 10:51:00.954872');
INSERT INTO "learners" VALUES('2ac2e7f0e9cc139f205ca4f3a58eb9f0','a91111f9055195e2d52091772f5a65ae','2027-01-04 22:51:01.197572','2027-01-05 10:51:01.197574');
INSERT INTO "learners" VALUES('b32060103526cc37ab28a48d2e960d45','25b4eec9913312fd1940e30178eb87a8','2027-01-04 22:51:01.424907','2027-07-03 22:51:01.424907');
INSERT INTO "learners" VALUES('d8293fa377cbe0fb66276330797a6504','ce3c00c15d36807eb4ea0aa8bb18d0e7','2027-01-04 22:51:01.548843','2027-01-04 22:51:01.589763');
INSERT INTO "learners" VALUES('c1bc7c7d15d3a0b2fbbc77db7b6189c4','ce3c00c15d36807eb4ea0aa8bb18d0e7','2027-01-04 22:51:01.591643','2027-07-03 22:51:01.591645');
INSERT INTO "learners" VALUES('9a0099fb2d11f8b077a308f6d94cd9fd','8eb28472c6ea5c023509a23b20935114','2027-01-04 22:51:01.617881','2027-07-03 22:51:01.617881');
INSERT INTO "learners" VALUES('b9fa87aff32105250ba338aa4c729bd0','bed7c5aceb52e4181eb5a747e9804fc3','2027-01-04 22:51:01.643843','2027-01-04 22:51:01.822640');
CREATE TABLE lti_columns (
	id VARCHAR(32) NOT NULL,
	assignment_id VARCHAR(32) NOT NULL,
	url TEXT NOT NULL,
	CONSTRAINT pk_lti_columns PRIMARY KEY (id),
	CONSTRAINT fk_lti_columns_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id) ON DELETE CASCADE
);
INSERT INTO "lti_columns" VALUES('55576a82e3ec100db82a437f7afaf904','be7e0f5f134a904ff9155a17ccc30537','http://localhost:39903/columns/c1?type=1');
INSERT INTO "lti_columns" VALUES('6d139e3d7620968ea8a63ddba030b234','773e49d7b2f6083baab5fc3cb924b599','http://localhost:39903/columns/c2?type=1');
CREATE TABLE lti_copies (
	class_id VARCHAR(32) NOT NULL,
	original VARCHAR(32) NOT NULL,
	assignment_id VARCHAR(32) NOT NULL,
	CONSTRAINT pk_lti_copies PRIMARY KEY (class_id, original),
	CONSTRAINT fk_lti_copies_class_id FOREIGN KEY(class_id) REFERENCES classes (id) ON DELETE CASCADE,
	CONSTRAINT fk_lti_copies_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id) ON DELETE CASCADE
);
INSERT INTO "lti_copies" VALUES('1f4d812bce824998067aa6a2bdee9c2b','325b540060511c70dce70fabc74a60cb','773e49d7b2f6083baab5fc3cb924b599');
CREATE TABLE lti_courses (
	class_id VARCHAR(32) NOT NULL,
	platform_id VARCHAR(32) NOT NULL,
	deployment TEXT NOT NULL,
	context TEXT NOT NULL,
	CONSTRAINT pk_lti_courses PRIMARY KEY (class_id),
	CONSTRAINT fk_lti_courses_class_id FOREIGN KEY(class_id) REFERENCES classes (id) ON DELETE CASCADE,
	CONSTRAINT fk_lti_courses_platform_id FOREIGN KEY(platform_id) REFERENCES lti_platforms (id) ON DELETE CASCADE,
	CONSTRAINT uq_lti_courses_platform_id UNIQUE (platform_id, deployment, context)
);
INSERT INTO "lti_courses" VALUES('8368d03c8f72f57c462dadc48610942e','2158df311087871f1416c78f4d37cdbb','1','c1');
INSERT INTO "lti_courses" VALUES('1f4d812bce824998067aa6a2bdee9c2b','2158df311087871f1416c78f4d37cdbb','1','c2');
CREATE TABLE lti_grades (
	column_id VARCHAR(32) NOT NULL,
	account_id VARCHAR(32) NOT NULL,
	version INTEGER NOT NULL,
	changed DATETIME NOT NULL,
	due DATETIME,
	held DATETIME,
	tries INTEGER NOT NULL,
	score FLOAT,
	maximum FLOAT,
	stamp DATETIME,
	tried DATETIME,
	delivered DATETIME,
	error TEXT,
	CONSTRAINT pk_lti_grades PRIMARY KEY (column_id, account_id),
	CONSTRAINT fk_lti_grades_column_id FOREIGN KEY(column_id) REFERENCES lti_columns (id) ON DELETE CASCADE,
	CONSTRAINT fk_lti_grades_account_id FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "lti_grades" VALUES('55576a82e3ec100db82a437f7afaf904','32c012f5805e1fd50a759f281af44a13',1,'2027-01-04 22:51:01.046299',NULL,NULL,0,1.0,2.0,'2027-01-04 22:51:01.046299',NULL,'2027-01-04 22:51:01.121360',NULL);
CREATE TABLE lti_keys (
	id VARCHAR(32) NOT NULL,
	private TEXT NOT NULL,
	public TEXT NOT NULL,
	CONSTRAINT pk_lti_keys PRIMARY KEY (id)
);
CREATE TABLE lti_logins (
	id VARCHAR(32) NOT NULL,
	platform_id VARCHAR(32) NOT NULL,
	nonce VARCHAR(32) NOT NULL,
	expires DATETIME NOT NULL,
	CONSTRAINT pk_lti_logins PRIMARY KEY (id),
	CONSTRAINT fk_lti_logins_platform_id FOREIGN KEY(platform_id) REFERENCES lti_platforms (id) ON DELETE CASCADE
);
CREATE TABLE lti_picks (
	id VARCHAR(32) NOT NULL,
	class_id VARCHAR(32) NOT NULL,
	account_id VARCHAR(32) NOT NULL,
	settings JSON NOT NULL,
	expires DATETIME NOT NULL,
	CONSTRAINT pk_lti_picks PRIMARY KEY (id),
	CONSTRAINT fk_lti_picks_class_id FOREIGN KEY(class_id) REFERENCES classes (id) ON DELETE CASCADE,
	CONSTRAINT fk_lti_picks_account_id FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
CREATE TABLE lti_platforms (
	id VARCHAR(32) NOT NULL,
	name TEXT NOT NULL,
	issuer TEXT NOT NULL,
	client_id TEXT NOT NULL,
	auth_url TEXT NOT NULL,
	token_url TEXT NOT NULL,
	keys_url TEXT NOT NULL,
	zone TEXT NOT NULL,
	deployments JSON NOT NULL,
	origins JSON NOT NULL,
	CONSTRAINT pk_lti_platforms PRIMARY KEY (id),
	CONSTRAINT uq_lti_platforms_name UNIQUE (name),
	CONSTRAINT uq_lti_platforms_issuer UNIQUE (issuer, client_id)
);
INSERT INTO "lti_platforms" VALUES('2158df311087871f1416c78f4d37cdbb','campus','http://localhost:39903','tutor','http://localhost:39903/auth','http://localhost:39903/token','http://localhost:39903/keys','UTC','["1"]','["http://localhost:39903"]');
CREATE TABLE lti_users (
	account_id VARCHAR(32) NOT NULL,
	platform_id VARCHAR(32) NOT NULL,
	realm TEXT NOT NULL,
	sub TEXT NOT NULL,
	CONSTRAINT pk_lti_users PRIMARY KEY (account_id),
	CONSTRAINT fk_lti_users_account_id FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE,
	CONSTRAINT fk_lti_users_platform_id FOREIGN KEY(platform_id) REFERENCES lti_platforms (id) ON DELETE CASCADE,
	CONSTRAINT uq_lti_users_platform_id UNIQUE (platform_id, realm, sub)
);
INSERT INTO "lti_users" VALUES('a91111f9055195e2d52091772f5a65ae','2158df311087871f1416c78f4d37cdbb','','grace');
INSERT INTO "lti_users" VALUES('32c012f5805e1fd50a759f281af44a13','2158df311087871f1416c78f4d37cdbb','8368d03c8f72f57c462dadc48610942e','ada');
CREATE TABLE models (
	id VARCHAR(32) NOT NULL,
	learner_id VARCHAR(32) NOT NULL,
	size INTEGER NOT NULL,
	shared BOOLEAN NOT NULL,
	created DATETIME NOT NULL,
	text TEXT NOT NULL,
	CONSTRAINT pk_models PRIMARY KEY (id, learner_id),
	CONSTRAINT fk_models_learner_id FOREIGN KEY(learner_id) REFERENCES learners (id) ON DELETE CASCADE
);
INSERT INTO "models" VALUES('cda4f2c6e30745488a608c1c39a286dc','c1bc7c7d15d3a0b2fbbc77db7b6189c4',5731,1,'2027-01-04 22:51:01.932166','variables: {x0: [0, 1], x1: [0, 1], x2: [0, 1], x3: [0, 1], x4: [0, 1], x5: [0, 1], x6: [0, 1], x7: [0, 1], x8: [0, 1], x9: [0, 1], x10: [0, 1], x11: [0, 1], x12: [0, 1], x13: [0, 1], x14: [0, 1], x15: [0, 1], x16: [0, 1], x17: [0, 1], x18: [0, 1], x19: [0, 1], x20: [0, 1], x21: [0, 1], x22: [0, 1], x23: [0, 1], x24: [0, 1], x25: [0, 1], x26: [0, 1], x27: [0, 1], x28: [0, 1], x29: [0, 1], x30: [0, 1], x31: [0, 1], x32: [0, 1], x33: [0, 1], x34: [0, 1], x35: [0, 1], x36: [0, 1], x37: [0, 1], x38: [0, 1], x39: [0, 1], x40: [0, 1], x41: [0, 1], x42: [0, 1], x43: [0, 1], x44: [0, 1], x45: [0, 1], x46: [0, 1], x47: [0, 1], x48: [0, 1], x49: [0, 1], x50: [0, 1], x51: [0, 1], x52: [0, 1], x53: [0, 1], x54: [0, 1], x55: [0, 1], x56: [0, 1], x57: [0, 1], x58: [0, 1], x59: [0, 1], x60: [0, 1], x61: [0, 1], x62: [0, 1], x63: [0, 1], x64: [0, 1], x65: [0, 1], x66: [0, 1], x67: [0, 1], x68: [0, 1], x69: [0, 1], x70: [0, 1], x71: [0, 1], x72: [0, 1], x73: [0, 1], x74: [0, 1], x75: [0, 1], x76: [0, 1], x77: [0, 1], x78: [0, 1], x79: [0, 1], x80: [0, 1], x81: [0, 1], x82: [0, 1], x83: [0, 1], x84: [0, 1], x85: [0, 1], x86: [0, 1], x87: [0, 1], x88: [0, 1], x89: [0, 1], x90: [0, 1], x91: [0, 1], x92: [0, 1], x93: [0, 1], x94: [0, 1], x95: [0, 1], x96: [0, 1], x97: [0, 1], x98: [0, 1], x99: [0, 1], x100: [0, 1], x101: [0, 1], x102: [0, 1], x103: [0, 1], x104: [0, 1], x105: [0, 1], x106: [0, 1], x107: [0, 1], x108: [0, 1], x109: [0, 1]}
factors:
  f0: {over: [x0], table: [284, 1]}
  f1: {over: [x1], table: [5918, 1]}
  f2: {over: [x2], table: [1068, 1]}
  f3: {over: [x3], table: [8474, 1]}
  f4: {over: [x4], table: [5584, 1]}
  f5: {over: [x5], table: [1245, 1]}
  f6: {over: [x6], table: [8651, 1]}
  f7: {over: [x7], table: [3801, 1]}
  f8: {over: [x8], table: [1234, 1]}
  f9: {over: [x9], table: [8317, 1]}
  f10: {over: [x10], table: [3978, 1]}
  f11: {over: [x11], table: [9101, 1]}
  f12: {over: [x12], table: [6534, 1]}
  f13: {over: [x13], table: [9768, 1]}
  f14: {over: [x14], table: [9278, 1]}
  f15: {over: [x15], table: [6711, 1]}
  f16: {over: [x16], table: [1861, 1]}
  f17: {over: [x17], table: [5095, 1]}
  f18: {over: [x18], table: [4605, 1]}
  f19: {over: [x19], table: [2038, 1]}
  f20: {over: [x20], table: [5272, 1]}
  f21: {over: [x21], table: [2382, 1]}
  f22: {over: [x22], table: [8016, 1]}
  f23: {over: [x23], table: [7338, 1]}
  f24: {over: [x24], table: [599, 1]}
  f25: {over: [x25], table: [9894, 1]}
  f26: {over: [x26], table: [3343, 1]}
  f27: {over: [x27], table: [776, 1]}
  f28: {over: [x28], table: [5899, 1]}
  f29: {over: [x29], table: [3332, 1]}
  f30: {over: [x30], table: [8643, 1]}
  f31: {over: [x31], table: [6076, 1]}
  f32: {over: [x32], table: [3509, 1]}
  f33: {over: [x33], table: [8632, 1]}
  f34: {over: [x34], table: [6065, 1]}
  f35: {over: [x35], table: [1403, 1]}
  f36: {over: [x36], table: [8809, 1]}
  f37: {over: [x37], table: [3959, 1]}
  f38: {over: [x38], table: [1392, 1]}
  f39: {over: [x39], table: [7026, 1]}
  f40: {over: [x40], table: [4136, 1]}
  f41: {over: [x41], table: [1569, 1]}
  f42: {over: [x42], table: [6692, 1]}
  f43: {over: [x43], table: [4313, 1]}
  f44: {over: [x44], table: [9436, 1]}
  f45: {over: [x45], table: [6869, 1]}
  f46: {over: [x46], table: [130, 1]}
  f47: {over: [x47], table: [9613, 1]}
  f48: {over: [x48], table: [2874, 1]}
  f49: {over: [x49], table: [2196, 1]}
  f50: {over: [x50], table: [5430, 1]}
  f51: {over: [x51], table: [1091, 1]}
  f52: {over: [x52], table: [8174, 1]}
  f53: {over: [x53], table: [5607, 1]}
  f54: {over: [x54], table: [757, 1]}
  f55: {over: [x55], table: [6391, 1]}
  f56: {over: [x56], table: [7673, 1]}
  f57: {over: [x57], table: [934, 1]}
  f58: {over: [x58], table: [8340, 1]}
  f59: {over: [x59], table: [3490, 1]}
  f60: {over: [x60], table: [9124, 1]}
  f61: {over: [x61], table: [6234, 1]}
  f62: {over: [x62], table: [3667, 1]}
  f63: {over: [x63], table: [8790, 1]}
  f64: {over: [x64], table: [6411, 1]}
  f65: {over: [x65], table: [1884, 1]}
  f66: {over: [x66], table: [8967, 1]}
  f67: {over: [x67], table: [6400, 1]}
  f68: {over: [x68], table: [1738, 1]}
  f69: {over: [x69], table: [9144, 1]}
  f70: {over: [x70], table: [4294, 1]}
  f71: {over: [x71], table: [1727, 1]}
  f72: {over: [x72], table: [7361, 1]}
  f73: {over: [x73], table: [4471, 1]}
  f74: {over: [x74], table: [7705, 1]}
  f75: {over: [x75], table: [7027, 1]}
  f76: {over: [x76], table: [2688, 1]}
  f77: {over: [x77], table: [5922, 1]}
  f78: {over: [x78], table: [7204, 1]}
  f79: {over: [x79], table: [465, 1]}
  f80: {over: [x80], table: [7988, 1]}
  f81: {over: [x81], table: [1249, 1]}
  f82: {over: [x82], table: [2531, 1]}
  f83: {over: [x83], table: [5765, 1]}
  f84: {over: [x84], table: [3198, 1]}
  f85: {over: [x85], table: [8509, 1]}
  f86: {over: [x86], table: [3982, 1]}
  f87: {over: [x87], table: [1092, 1]}
  f88: {over: [x88], table: [8498, 1]}
  f89: {over: [x89], table: [3836, 1]}
  f90: {over: [x90], table: [1269, 1]}
  f91: {over: [x91], table: [6715, 1]}
  f92: {over: [x92], table: [3825, 1]}
  f93: {over: [x93], table: [9459, 1]}
  f94: {over: [x94], table: [6569, 1]}
  f95: {over: [x95], table: [2042, 1]}
  f96: {over: [x96], table: [7236, 1]}
  f97: {over: [x97], table: [4786, 1]}
  f98: {over: [x98], table: [2219, 1]}
  f99: {over: [x99], table: [9302, 1]}
  f100: {over: [x100], table: [4775, 1]}
  f101: {over: [x101], table: [113, 1]}
  f102: {over: [x102], table: [7519, 1]}
  f103: {over: [x103], table: [780, 1]}
  f104: {over: [x104], table: [2062, 1]}
  f105: {over: [x105], table: [5296, 1]}
  f106: {over: [x106], table: [2846, 1]}
  f107: {over: [x107], table: [6080, 1]}
  f108: {over: [x108], table: [7362, 1]}
  f109: {over: [x109], table: [623, 1]}
');
CREATE TABLE overrides (
	id INTEGER NOT NULL,
	item_id VARCHAR(32) NOT NULL,
	account_id VARCHAR(32) NOT NULL,
	points FLOAT,
	reason TEXT NOT NULL,
	author TEXT NOT NULL,
	created DATETIME NOT NULL,
	CONSTRAINT pk_overrides PRIMARY KEY (id),
	CONSTRAINT fk_overrides_item_id FOREIGN KEY(item_id) REFERENCES items (id) ON DELETE CASCADE,
	CONSTRAINT fk_overrides_account_id FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "overrides" VALUES(1,'383a1ea6667eaaf8bdd845dadfbe1874','ce3c00c15d36807eb4ea0aa8bb18d0e7',0.5,'Marked on paper','Ada','2027-01-04 22:51:01.812193');
CREATE TABLE owners (
	id VARCHAR(32) NOT NULL,
	link VARCHAR(32),
	created DATETIME NOT NULL,
	CONSTRAINT pk_owners PRIMARY KEY (id),
	CONSTRAINT uq_owners_link UNIQUE (link)
);
INSERT INTO "owners" VALUES('a91111f9055195e2d52091772f5a65ae',NULL,'2027-01-04 22:51:00.642433');
INSERT INTO "owners" VALUES('32c012f5805e1fd50a759f281af44a13',NULL,'2027-01-04 22:51:00.950226');
INSERT INTO "owners" VALUES('25b4eec9913312fd1940e30178eb87a8',NULL,'2027-01-04 22:51:01.423715');
INSERT INTO "owners" VALUES('ce3c00c15d36807eb4ea0aa8bb18d0e7',NULL,'2027-01-04 22:51:01.589383');
INSERT INTO "owners" VALUES('8eb28472c6ea5c023509a23b20935114',NULL,'2027-01-04 22:51:01.617345');
INSERT INTO "owners" VALUES('bed7c5aceb52e4181eb5a747e9804fc3',NULL,'2027-01-04 22:51:01.643419');
CREATE TABLE problems (
	id VARCHAR(32) NOT NULL,
	body JSON NOT NULL,
	CONSTRAINT pk_problems PRIMARY KEY (id)
);
INSERT INTO "problems" VALUES('4106caabe97541fb298772e6c84785a2','{"version": 1, "draw": {"values": {}, "graph": {"variables": [["a", ["0", "1"]], ["b", ["0", "1"]]], "factors": [["g", ["a"], [5.0, 2.0]], ["f", ["a", "b"], [[4.0, 5.0], [1.0, 4.0]]], ["h", ["b"], [6.0, 1.0]]], "evidence": {}}, "focus": ["f", "b"]}, "key": {"kind": "numbers", "right": [22.0, 33.0], "scale": "free", "tolerance": {"amount": 0.01, "relative": true}, "mistakes": [{"id": "ignored-an-input", "values": [5.0, 9.0]}, {"id": "read-the-table-transposed", "values": [30.0, 13.0]}, {"id": "summed-out-the-wrong-variable", "values": [45.0, 10.0]}, {"id": "took-max-for-sum", "values": [20.0, 25.0]}, {"id": "included-own-message", "values": [132.0, 33.0]}]}}');
INSERT INTO "problems" VALUES('e73ea7a4e3ecb4e12ff18709b365dcf8','{"version": 1, "draw": {"values": {"n": 4601.0}, "graph": null, "focus": []}, "key": {"kind": "numbers", "right": [9202.0], "scale": "fixed", "tolerance": {"amount": 0.5, "relative": false}, "mistakes": [{"id": "squared", "values": [21169201.0]}]}}');
INSERT INTO "problems" VALUES('c2b86e8d8715392e2b7990296e1c8c28','{"version": 1, "draw": {"values": {}, "graph": {"variables": [["a", ["0", "1"]], ["b", ["0", "1"]]], "factors": [["g", ["a"], [1.0, 4.0]], ["f", ["a", "b"], [[1.0, 6.0], [5.0, 2.0]]], ["h", ["b"], [5.0, 6.0]]], "evidence": {}}, "focus": ["f", "b"]}, "key": {"kind": "numbers", "right": [21.0, 14.0], "scale": "free", "tolerance": {"amount": 0.01, "relative": true}, "mistakes": [{"id": "ignored-an-input", "values": [6.0, 8.0]}, {"id": "read-the-table-transposed", "values": [25.0, 13.0]}, {"id": "summed-out-the-wrong-variable", "values": [7.0, 28.0]}, {"id": "took-max-for-sum", "values": [20.0, 8.0]}, {"id": "included-own-message", "values": [105.0, 84.0]}]}}');
INSERT INTO "problems" VALUES('16e2c0ca01f59374c75a914125775518','{"version": 1, "draw": {"values": {"n": 3471.0}, "graph": null, "focus": []}, "key": {"kind": "numbers", "right": [6942.0], "scale": "fixed", "tolerance": {"amount": 0.5, "relative": false}, "mistakes": [{"id": "squared", "values": [12047841.0]}]}}');
INSERT INTO "problems" VALUES('6518534d55e5255ae09cc873c38c6bde','{"version": 1, "draw": {"values": {}, "graph": null, "focus": ["f", "b"]}, "key": {"kind": "numbers", "right": [7.0, 11.0], "scale": "free", "tolerance": {"amount": 0.01, "relative": true}, "mistakes": [{"id": "ignored-an-input", "values": [5.0, 7.0]}, {"id": "read-the-table-transposed", "values": [5.0, 17.0]}, {"id": "summed-out-the-wrong-variable", "values": [9.0, 9.0]}, {"id": "took-max-for-sum", "values": [4.0, 6.0]}, {"id": "included-own-message", "values": [14.0, 77.0]}]}}');
INSERT INTO "problems" VALUES('54964c882804c98c46219a00912da698','{"version": 1, "draw": {"values": {"n": 2767.0}, "graph": null, "focus": []}, "key": {"kind": "numbers", "right": [5534.0], "scale": "fixed", "tolerance": {"amount": 0.5, "relative": false}, "mistakes": [{"id": "squared", "values": [7656289.0]}]}}');
INSERT INTO "problems" VALUES('1688ea5d70a6c60a36befa5798451537','{"version": 1, "draw": {"values": {}, "graph": {"variables": [["a", ["0", "1"]], ["b", ["0", "1"]]], "factors": [["g", ["a"], [6.0, 2.0]], ["f", ["a", "b"], [[5.0, 3.0], [1.0, 5.0]]], ["h", ["b"], [5.0, 6.0]]], "evidence": {}}, "focus": ["f", "b"]}, "key": {"kind": "numbers", "right": [32.0, 28.0], "scale": "free", "tolerance": {"amount": 0.01, "relative": true}, "mistakes": [{"id": "ignored-an-input", "values": [6.0, 8.0]}, {"id": "read-the-table-transposed", "values": [36.0, 16.0]}, {"id": "summed-out-the-wrong-variable", "values": [48.0, 12.0]}, {"id": "took-max-for-sum", "values": [30.0, 18.0]}, {"id": "included-own-message", "values": [160.0, 168.0]}]}}');
INSERT INTO "problems" VALUES('2d4fa66f9c1ac6d4f1ce1be74c407ad1','{"version": 1, "draw": {"values": {"n": 1943.0}, "graph": null, "focus": []}, "key": {"kind": "numbers", "right": [3886.0], "scale": "fixed", "tolerance": {"amount": 0.5, "relative": false}, "mistakes": [{"id": "squared", "values": [3775249.0]}]}}');
INSERT INTO "problems" VALUES('c27316057726a89b747336345b9f7dcf','{"version": 1, "draw": {"values": {}, "graph": {"variables": [["a", ["0", "1"]], ["b", ["0", "1"]]], "factors": [["g", ["a"], [6.0, 3.0]], ["f", ["a", "b"], [[6.0, 3.0], [1.0, 3.0]]], ["h", ["b"], [1.0, 6.0]]], "evidence": {}}, "focus": ["f", "b"]}, "key": {"kind": "numbers", "right": [39.0, 27.0], "scale": "free", "tolerance": {"amount": 0.01, "relative": true}, "mistakes": [{"id": "ignored-an-input", "values": [7.0, 6.0]}, {"id": "read-the-table-transposed", "values": [45.0, 15.0]}, {"id": "summed-out-the-wrong-variable", "values": [54.0, 12.0]}, {"id": "took-max-for-sum", "values": [36.0, 18.0]}, {"id": "included-own-message", "values": [39.0, 162.0]}]}}');
INSERT INTO "problems" VALUES('856d76bf3a0d3d160c0a774d63643926','{"version": 1, "draw": {"values": {"n": 2149.0}, "graph": null, "focus": []}, "key": {"kind": "numbers", "right": [4298.0], "scale": "fixed", "tolerance": {"amount": 0.5, "relative": false}, "mistakes": [{"id": "squared", "values": [4618201.0]}]}}');
INSERT INTO "problems" VALUES('bc24c342a4bb15f0d19e6e53b18e44c5','{"version": 1, "draw": {"values": {"n": 1425.0}, "graph": null, "focus": []}, "key": {"kind": "numbers", "right": [2850.0], "scale": "fixed", "tolerance": {"amount": 0.5, "relative": false}, "mistakes": [{"id": "squared", "values": [2030625.0]}]}}');
INSERT INTO "problems" VALUES('05d254d52f2ca2c1ef4f9f16e6ddcb2d','{"version": 1, "draw": {"values": {}, "graph": {"variables": [["a", ["0", "1"]], ["b", ["0", "1"]]], "factors": [["g", ["a"], [5.0, 2.0]], ["f", ["a", "b"], [[6.0, 5.0], [3.0, 6.0]]], ["h", ["b"], [6.0, 1.0]]], "evidence": {}}, "focus": ["f", "b"]}, "key": {"kind": "numbers", "right": [36.0, 37.0], "scale": "free", "tolerance": {"amount": 0.01, "relative": true}, "mistakes": [{"id": "ignored-an-input", "values": [9.0, 11.0]}, {"id": "read-the-table-transposed", "values": [40.0, 27.0]}, {"id": "summed-out-the-wrong-variable", "values": [55.0, 18.0]}, {"id": "took-max-for-sum", "values": [30.0, 25.0]}, {"id": "included-own-message", "values": [216.0, 37.0]}]}}');
INSERT INTO "problems" VALUES('ec10dd4929db2fe7ca2c2588c1fb2a2c','{"version": 1, "draw": {"values": {"n": 4767.0}, "graph": null, "focus": []}, "key": {"kind": "numbers", "right": [9534.0], "scale": "fixed", "tolerance": {"amount": 0.5, "relative": false}, "mistakes": [{"id": "squared", "values": [22724289.0]}]}}');
INSERT INTO "problems" VALUES('6cd71f2e68fae3444378335b61680a00','{"version": 1, "draw": {"values": {}, "graph": null, "focus": ["b"]}, "key": {"kind": "sequence", "items": [{"key": "g \u2192 a", "needs": [], "wanted": true}, {"key": "a \u2192 g", "needs": ["f \u2192 a"], "wanted": false}, {"key": "f \u2192 a", "needs": ["b \u2192 f"], "wanted": false}, {"key": "a \u2192 f", "needs": ["g \u2192 a"], "wanted": true}, {"key": "f \u2192 b", "needs": ["a \u2192 f"], "wanted": true}, {"key": "b \u2192 f", "needs": ["h \u2192 b"], "wanted": false}, {"key": "h \u2192 b", "needs": [], "wanted": true}, {"key": "b \u2192 h", "needs": ["f \u2192 b"], "wanted": false}], "example": ["g \u2192 a", "a \u2192 f", "f \u2192 b", "h \u2192 b"]}}');
INSERT INTO "problems" VALUES('145df63cdb754b2f661a9324f5770538','{"version": 1, "draw": {"values": {}, "graph": {"variables": [["a", ["0", "1"]], ["b", ["0", "1"]]], "factors": [["g", ["a"], [2.0, 4.0]], ["f", ["a", "b"], [[1.0, 4.0], [3.0, 6.0]]], ["h", ["b"], [3.0, 6.0]]], "evidence": {}}, "focus": ["f", "b"]}, "key": {"kind": "numbers", "right": [14.0, 32.0], "scale": "free", "tolerance": {"amount": 0.01, "relative": true}, "mistakes": [{"id": "ignored-an-input", "values": [4.0, 10.0]}, {"id": "read-the-table-transposed", "values": [18.0, 30.0]}, {"id": "summed-out-the-wrong-variable", "values": [10.0, 36.0]}, {"id": "took-max-for-sum", "values": [12.0, 24.0]}, {"id": "included-own-message", "values": [42.0, 192.0]}]}}');
INSERT INTO "problems" VALUES('11ffd03664c6e3dd4edb61fe4cc566ab','{"version": 1, "draw": {"values": {}, "graph": null, "focus": []}, "key": {"kind": "choice", "items": [{"key": "b0b817b0f6", "correct": false, "mistake": "option-b0b817b0f6"}, {"key": "00ed439788", "correct": true, "mistake": "option-00ed439788"}], "several": false}}');
INSERT INTO "problems" VALUES('98cd2d5d1ac8416cee9f9dbc44d13c6d','{"version": 1, "draw": {"values": {}, "graph": null, "focus": []}, "key": {"kind": "graph", "variables": ["x1", "x2", "x3"], "scopes": [["x1"], ["x1", "x2"], ["x1", "x2"], ["x2", "x3"]]}}');
INSERT INTO "problems" VALUES('eb0b5af50f20e64f1081865474b66e20','{"version": 1, "draw": {"values": {}, "graph": null, "focus": []}, "key": {"kind": "set", "items": [{"key": "x1"}, {"key": "x2"}, {"key": "x3"}, {"key": "f1"}, {"key": "f2"}, {"key": "f3"}, {"key": "f4"}], "accepted": [["f2", "x1", "f3", "x2"]], "mistakes": [{"id": "left-out-the-factors", "keys": ["x1", "x2"]}]}}');
CREATE TABLE sittings (
	id VARCHAR(32) NOT NULL,
	learner_id VARCHAR(32) NOT NULL,
	exercise TEXT NOT NULL,
	revision VARCHAR(32) NOT NULL,
	problem_id VARCHAR(32) NOT NULL,
	test_id VARCHAR(32),
	position INTEGER NOT NULL,
	created DATETIME NOT NULL,
	CONSTRAINT pk_sittings PRIMARY KEY (id),
	CONSTRAINT fk_sittings_learner_id FOREIGN KEY(learner_id) REFERENCES learners (id) ON DELETE CASCADE,
	CONSTRAINT fk_sittings_problem_id FOREIGN KEY(problem_id) REFERENCES problems (id),
	CONSTRAINT fk_sittings_test_id FOREIGN KEY(test_id) REFERENCES tests (id) ON DELETE CASCADE
);
INSERT INTO "sittings" VALUES('da05d35252a145c964b16367c77e4694','7f98ac686a8f8a84b70b9b76adad7051','sample/varied','2b7abd4c7dfa8bb7d07bc41b494f6716','4106caabe97541fb298772e6c84785a2',NULL,0,'2027-01-04 22:51:00.997240');
INSERT INTO "sittings" VALUES('e1732901d02bf5dc69e3542444da6dca','7f98ac686a8f8a84b70b9b76adad7051','sample/double','3fc16b955c2544307acb6cabf3981b18','e73ea7a4e3ecb4e12ff18709b365dcf8',NULL,0,'2027-01-04 22:51:01.026105');
INSERT INTO "sittings" VALUES('b150a20ef9fffade49f7b9e6e4bc2a49','2ac2e7f0e9cc139f205ca4f3a58eb9f0','sample/varied','2b7abd4c7dfa8bb7d07bc41b494f6716','c2b86e8d8715392e2b7990296e1c8c28',NULL,0,'2027-01-04 22:51:01.202352');
INSERT INTO "sittings" VALUES('5cb59cd8d580b5638892b2d97a523c4f','2ac2e7f0e9cc139f205ca4f3a58eb9f0','sample/double','3fc16b955c2544307acb6cabf3981b18','16e2c0ca01f59374c75a914125775518',NULL,0,'2027-01-04 22:51:01.204794');
INSERT INTO "sittings" VALUES('a6cb23a29bef47ecb3fb7586af90ddf2','d8293fa377cbe0fb66276330797a6504','sample/across','b78ceedcfd6b3c54a8053305720f33b0','6518534d55e5255ae09cc873c38c6bde',NULL,0,'2027-01-04 22:51:01.548843');
INSERT INTO "sittings" VALUES('ee860e517f6ec355aa0ea794bf715be2','c1bc7c7d15d3a0b2fbbc77db7b6189c4','sample/double','3fc16b955c2544307acb6cabf3981b18','54964c882804c98c46219a00912da698',NULL,0,'2027-01-04 22:51:01.669902');
INSERT INTO "sittings" VALUES('32ddc6f033a6f7fbc895457145961852','c1bc7c7d15d3a0b2fbbc77db7b6189c4','sample/varied','2b7abd4c7dfa8bb7d07bc41b494f6716','1688ea5d70a6c60a36befa5798451537',NULL,0,'2027-01-04 22:51:01.673516');
INSERT INTO "sittings" VALUES('7063a68bd65047a640b8b6d9c5fb0030','9a0099fb2d11f8b077a308f6d94cd9fd','sample/double','3fc16b955c2544307acb6cabf3981b18','2d4fa66f9c1ac6d4f1ce1be74c407ad1',NULL,0,'2027-01-04 22:51:01.706885');
INSERT INTO "sittings" VALUES('55db3fc12d9627d093e9e34c9967102e','9a0099fb2d11f8b077a308f6d94cd9fd','sample/varied','2b7abd4c7dfa8bb7d07bc41b494f6716','c27316057726a89b747336345b9f7dcf',NULL,0,'2027-01-04 22:51:01.712019');
INSERT INTO "sittings" VALUES('2e5cfb64abdca5520bd4b346705e60b7','9a0099fb2d11f8b077a308f6d94cd9fd','sample/double','3fc16b955c2544307acb6cabf3981b18','856d76bf3a0d3d160c0a774d63643926',NULL,0,'2027-01-04 22:51:01.733253');
INSERT INTO "sittings" VALUES('850ac73d8b0e0179133b674110c7b057','b9fa87aff32105250ba338aa4c729bd0','sample/double','3fc16b955c2544307acb6cabf3981b18','bc24c342a4bb15f0d19e6e53b18e44c5',NULL,0,'2027-01-04 22:51:01.751748');
INSERT INTO "sittings" VALUES('01bb73a2c38ec33f354b8a873cfb8a4c','b9fa87aff32105250ba338aa4c729bd0','sample/varied','2b7abd4c7dfa8bb7d07bc41b494f6716','05d254d52f2ca2c1ef4f9f16e6ddcb2d',NULL,0,'2027-01-04 22:51:01.754682');
INSERT INTO "sittings" VALUES('6814ae70004d1cbb452e00e5bc5bb7cf','c1bc7c7d15d3a0b2fbbc77db7b6189c4','sample/double','3fc16b955c2544307acb6cabf3981b18','ec10dd4929db2fe7ca2c2588c1fb2a2c','26039ada8e3f49f147414f2bdaf10bca',0,'2027-01-04 22:51:01.864219');
INSERT INTO "sittings" VALUES('26242488d079a55f413f234ae86901e9','c1bc7c7d15d3a0b2fbbc77db7b6189c4','sample/across','b78ceedcfd6b3c54a8053305720f33b0','6518534d55e5255ae09cc873c38c6bde','26039ada8e3f49f147414f2bdaf10bca',1,'2027-01-04 22:51:01.864259');
INSERT INTO "sittings" VALUES('a2a28bff4e636d8c57f3ceb9a4eff947','c1bc7c7d15d3a0b2fbbc77db7b6189c4','sample/order','bc2bbf704fd99ee99cbf81dddccd3964','6cd71f2e68fae3444378335b61680a00','26039ada8e3f49f147414f2bdaf10bca',2,'2027-01-04 22:51:01.864290');
INSERT INTO "sittings" VALUES('341deee3cf0b3a29736d505e386fa787','c1bc7c7d15d3a0b2fbbc77db7b6189c4','sample/varied','2b7abd4c7dfa8bb7d07bc41b494f6716','145df63cdb754b2f661a9324f5770538','26039ada8e3f49f147414f2bdaf10bca',3,'2027-01-04 22:51:01.867348');
INSERT INTO "sittings" VALUES('6546506a2b2eb248ed54fb6db60666a7','c1bc7c7d15d3a0b2fbbc77db7b6189c4','sample/shape','64d22c2fde6798f0c2108b8416b5f400','11ffd03664c6e3dd4edb61fe4cc566ab','26039ada8e3f49f147414f2bdaf10bca',4,'2027-01-04 22:51:01.867379');
INSERT INTO "sittings" VALUES('447b0945e00f5ad944c678bf84f2672e','c1bc7c7d15d3a0b2fbbc77db7b6189c4','sample/drawing','d3fb5373ad4e6069a48bd3f5cf3aa6d7','98cd2d5d1ac8416cee9f9dbc44d13c6d','26039ada8e3f49f147414f2bdaf10bca',5,'2027-01-04 22:51:01.867401');
INSERT INTO "sittings" VALUES('2596a9936b9c2029ec60e60c454bcc4b','c1bc7c7d15d3a0b2fbbc77db7b6189c4','sample/cycle','342c2817d7823f8ecc715af2972b88dc','eb0b5af50f20e64f1081865474b66e20','26039ada8e3f49f147414f2bdaf10bca',6,'2027-01-04 22:51:01.867425');
CREATE TABLE teachers (
	class_id VARCHAR(32) NOT NULL,
	account_id VARCHAR(32) NOT NULL,
	CONSTRAINT pk_teachers PRIMARY KEY (class_id, account_id),
	CONSTRAINT fk_teachers_class_id FOREIGN KEY(class_id) REFERENCES classes (id) ON DELETE CASCADE,
	CONSTRAINT fk_teachers_account_id FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "teachers" VALUES('8368d03c8f72f57c462dadc48610942e','a91111f9055195e2d52091772f5a65ae');
INSERT INTO "teachers" VALUES('1f4d812bce824998067aa6a2bdee9c2b','a91111f9055195e2d52091772f5a65ae');
INSERT INTO "teachers" VALUES('d544638d417c805f63cafbf7b3b8cb72','25b4eec9913312fd1940e30178eb87a8');
CREATE TABLE tests (
	id VARCHAR(32) NOT NULL,
	learner_id VARCHAR(32) NOT NULL,
	created DATETIME NOT NULL,
	CONSTRAINT pk_tests PRIMARY KEY (id),
	CONSTRAINT fk_tests_learner_id FOREIGN KEY(learner_id) REFERENCES learners (id) ON DELETE CASCADE
);
INSERT INTO "tests" VALUES('26039ada8e3f49f147414f2bdaf10bca','c1bc7c7d15d3a0b2fbbc77db7b6189c4','2027-01-04 22:51:01.864219');
CREATE TABLE tickets (
	id VARCHAR(32) NOT NULL,
	purpose TEXT NOT NULL,
	class_id VARCHAR(32),
	account_id VARCHAR(32),
	expires DATETIME NOT NULL,
	CONSTRAINT pk_tickets PRIMARY KEY (id),
	CONSTRAINT fk_tickets_class_id FOREIGN KEY(class_id) REFERENCES classes (id) ON DELETE CASCADE,
	CONSTRAINT fk_tickets_account_id FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "tickets" VALUES('5da1355ea4dbb271d0e2c732cf4645e3','instructor','d544638d417c805f63cafbf7b3b8cb72',NULL,'2027-01-11 22:51:01.827973');
CREATE TABLE verdicts (
	id INTEGER NOT NULL,
	attempt_id INTEGER NOT NULL,
	score FLOAT NOT NULL,
	mistake TEXT,
	created DATETIME NOT NULL,
	CONSTRAINT pk_verdicts PRIMARY KEY (id),
	CONSTRAINT fk_verdicts_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id) ON DELETE CASCADE
);
INSERT INTO "verdicts" VALUES(1,1,1.0,NULL,'2027-01-04 22:51:01.044025');
INSERT INTO "verdicts" VALUES(2,2,0.0,'ignored-an-input','2027-01-04 22:51:01.549042');
INSERT INTO "verdicts" VALUES(3,3,1.0,NULL,'2027-01-04 22:51:01.558898');
INSERT INTO "verdicts" VALUES(4,4,0.0,'squared','2027-01-04 22:51:01.683670');
INSERT INTO "verdicts" VALUES(5,5,1.0,NULL,'2027-01-04 22:51:01.698908');
INSERT INTO "verdicts" VALUES(6,6,1.0,NULL,'2027-01-04 22:51:01.744711');
INSERT INTO "verdicts" VALUES(7,7,0.0,NULL,'2027-01-04 22:51:01.761812');
CREATE INDEX ix_learners_owner_id ON learners (owner_id);
CREATE INDEX ix_tests_learner_id ON tests (learner_id);
CREATE INDEX ix_sittings_learner_id ON sittings (learner_id);
CREATE INDEX ix_sittings_exercise ON sittings (exercise);
CREATE INDEX ix_sittings_problem_id ON sittings (problem_id);
CREATE INDEX ix_sittings_test_id ON sittings (test_id);
CREATE INDEX ix_verdicts_attempt_id ON verdicts (attempt_id);
CREATE INDEX ix_models_learner_id ON models (learner_id);
CREATE INDEX ix_models_shared ON models (shared, created, size);
CREATE INDEX ix_accounts_handle ON accounts (handle);
CREATE UNIQUE INDEX ix_accounts_instructors ON accounts (handle) WHERE class_id IS NULL;
CREATE INDEX ix_teachers_account_id ON teachers (account_id);
CREATE INDEX ix_tickets_class_id ON tickets (class_id);
CREATE INDEX ix_tickets_account_id ON tickets (account_id);
CREATE INDEX ix_tickets_expires ON tickets (expires);
CREATE INDEX ix_failures_latest ON failures (latest);
CREATE INDEX ix_assignments_class_id ON assignments (class_id);
CREATE INDEX ix_items_assignment_id ON items (assignment_id);
CREATE INDEX ix_assigned_item_id ON assigned (item_id);
CREATE INDEX ix_assigned_account_id ON assigned (account_id);
CREATE INDEX ix_extensions_account_id ON extensions (account_id);
CREATE INDEX ix_overrides_item_id ON overrides (item_id);
CREATE INDEX ix_overrides_account_id ON overrides (account_id);
CREATE INDEX ix_sittings_report ON sittings (learner_id, exercise, id);
CREATE INDEX ix_attempts_report ON attempts (sitting_id, id, created, revealed);
CREATE INDEX ix_verdicts_report ON verdicts (attempt_id, id, score, mistake);
CREATE INDEX ix_lti_logins_expires ON lti_logins (expires);
CREATE INDEX ix_lti_copies_assignment_id ON lti_copies (assignment_id);
CREATE INDEX ix_lti_columns_assignment_id ON lti_columns (assignment_id);
CREATE INDEX ix_lti_grades_account_id ON lti_grades (account_id);
CREATE INDEX ix_lti_grades_due ON lti_grades (due);
COMMIT;
