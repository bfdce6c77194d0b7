BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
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
INSERT INTO "attempts" VALUES(1,'722efa6b20a91a300bed7c25724fbf9e','6b328179c870e11aaabc3f96b6b9abff','["5", "7"]',0,0,'2027-01-02 16:12:52.129410');
INSERT INTO "attempts" VALUES(2,'722efa6b20a91a300bed7c25724fbf9e','76d98e4b9ca5bbbb1be6458a2582c545','["7", "11"]',1,0,'2027-01-02 16:12:52.145580');
INSERT INTO "attempts" VALUES(3,'3e9430a65337bb753eb3353507755e6f','2f558bd21a48efc49c9918f093751b10','["8978"]',0,0,'2027-01-02 16:12:52.157014');
INSERT INTO "attempts" VALUES(4,'564c2164dfcd612e3e6288cb2e8518ee','796a192ee608fa511e7ffb76b1bf6591','["6194"]',0,0,'2027-01-02 16:12:52.164816');
INSERT INTO "attempts" VALUES(5,'b5d6710253ddb88f56a0165a90a26f66','959ee91f3c05a373ffc7bf368c07f860','["2758"]',0,0,'2027-01-02 16:12:52.173149');
INSERT INTO "attempts" VALUES(6,'549bdd606fba2062f25175689dbd3e98','b4b8db9ef22720a3da037ac57c1570f8','["00ed439788"]',0,0,'2027-01-02 16:12:52.186491');
INSERT INTO "attempts" VALUES(7,'c3b8423aaafeee35605af5a12b6c09a4','5f3c51818e9c8881319546f8027008a0','["x1", "x2", "f2", "f3"]',0,0,'2027-01-02 16:12:52.196308');
INSERT INTO "attempts" VALUES(8,'4657c001d2f6ebde90a0746d7615d8dc','d55626307125a2dcbca461cecb3b86d9','["0:x1"]',0,0,'2027-01-02 16:12:52.206791');
INSERT INTO "attempts" VALUES(9,'387003d603fc045786524ab59014198e','66362cfc4233db2aeecf57f7dbb6f8bf','["g \u2192 a", "a \u2192 f", "f \u2192 b", "h \u2192 b"]',0,0,'2027-01-02 16:12:52.227753');
CREATE TABLE hints (
	sitting_id VARCHAR(32) NOT NULL, 
	level INTEGER NOT NULL, 
	revealed BOOLEAN NOT NULL, 
	created DATETIME NOT NULL, 
	CONSTRAINT pk_hints PRIMARY KEY (sitting_id, level), 
	CONSTRAINT fk_hints_sitting_id FOREIGN KEY(sitting_id) REFERENCES sittings (id) ON DELETE CASCADE
);
INSERT INTO "hints" VALUES('722efa6b20a91a300bed7c25724fbf9e',1,0,'2027-01-02 16:12:52.141063');
INSERT INTO "hints" VALUES('886b5cb99384b63d322d5802afaa32b8',1,0,'2027-01-02 16:12:52.217293');
CREATE TABLE learners (
	id VARCHAR(32) NOT NULL, 
	owner_id VARCHAR(32) NOT NULL, 
	created DATETIME NOT NULL, 
	CONSTRAINT pk_learners PRIMARY KEY (id), 
	CONSTRAINT fk_learners_owner_id FOREIGN KEY(owner_id) REFERENCES owners (id) ON DELETE CASCADE
);
INSERT INTO "learners" VALUES('1d00845e9d5f632597e12aa3028bede2','459dd63b5843f3a1f95b0bca3eb7a277','2027-01-02 16:12:52.129181');
CREATE TABLE owners (
	id VARCHAR(32) NOT NULL, 
	link VARCHAR(32), 
	created DATETIME NOT NULL, 
	CONSTRAINT pk_owners PRIMARY KEY (id), 
	CONSTRAINT uq_owners_link UNIQUE (link)
);
INSERT INTO "owners" VALUES('459dd63b5843f3a1f95b0bca3eb7a277','13b84f8a217eb1b004224ebfb585834c','2027-01-02 16:12:52.129181');
CREATE TABLE problems (
	id VARCHAR(32) NOT NULL, 
	body JSON NOT NULL, 
	CONSTRAINT pk_problems PRIMARY KEY (id)
);
INSERT INTO "problems" VALUES('6518534d55e5255ae09cc873c38c6bde','{"version": 1, "draw": {"values": {}, "graph": null, "focus": ["f", "b"]}, "key": {"kind": "numbers", "right": [7.0, 11.0], "scale": "free", "tolerance": {"amount": 0.01, "relative": true}, "mistakes": [{"id": "ignored-an-input", "values": [5.0, 7.0]}, {"id": "read-the-table-transposed", "values": [5.0, 17.0]}, {"id": "summed-out-the-wrong-variable", "values": [9.0, 9.0]}, {"id": "took-max-for-sum", "values": [4.0, 6.0]}, {"id": "included-own-message", "values": [14.0, 77.0]}]}}');
INSERT INTO "problems" VALUES('3540ec820a6f4f3ce4307e8a3d48e853','{"version": 1, "draw": {"values": {"n": 4489.0}, "graph": null, "focus": []}, "key": {"kind": "numbers", "right": [8978.0], "scale": "fixed", "tolerance": {"amount": 0.5, "relative": false}, "mistakes": [{"id": "squared", "values": [20151121.0]}]}}');
INSERT INTO "problems" VALUES('74932855d5b235fc90dcc9f5e89a6f56','{"version": 1, "draw": {"values": {"n": 3097.0}, "graph": null, "focus": []}, "key": {"kind": "numbers", "right": [6194.0], "scale": "fixed", "tolerance": {"amount": 0.5, "relative": false}, "mistakes": [{"id": "squared", "values": [9591409.0]}]}}');
INSERT INTO "problems" VALUES('b9ae26c9467dfa2e25ba26796cb66218','{"version": 1, "draw": {"values": {"n": 1379.0}, "graph": null, "focus": []}, "key": {"kind": "numbers", "right": [2758.0], "scale": "fixed", "tolerance": {"amount": 0.5, "relative": false}, "mistakes": [{"id": "squared", "values": [1901641.0]}]}}');
INSERT INTO "problems" VALUES('f26b6bd933f753c6bb321aa40a92bc7c','{"version": 1, "draw": {"values": {"n": 4075.0}, "graph": null, "focus": []}, "key": {"kind": "numbers", "right": [8150.0], "scale": "fixed", "tolerance": {"amount": 0.5, "relative": false}, "mistakes": [{"id": "squared", "values": [16605625.0]}]}}');
INSERT INTO "problems" VALUES('11ffd03664c6e3dd4edb61fe4cc566ab','{"version": 1, "draw": {"values": {}, "graph": null, "focus": []}, "key": {"kind": "choice", "items": [{"key": "b0b817b0f6", "correct": false, "mistake": "option-b0b817b0f6"}, {"key": "00ed439788", "correct": true, "mistake": "option-00ed439788"}], "several": false}}');
INSERT INTO "problems" VALUES('eb0b5af50f20e64f1081865474b66e20','{"version": 1, "draw": {"values": {}, "graph": null, "focus": []}, "key": {"kind": "set", "items": [{"key": "x1"}, {"key": "x2"}, {"key": "x3"}, {"key": "f1"}, {"key": "f2"}, {"key": "f3"}, {"key": "f4"}], "accepted": [["f2", "x1", "f3", "x2"]], "mistakes": [{"id": "left-out-the-factors", "keys": ["x1", "x2"]}]}}');
INSERT INTO "problems" VALUES('98cd2d5d1ac8416cee9f9dbc44d13c6d','{"version": 1, "draw": {"values": {}, "graph": null, "focus": []}, "key": {"kind": "graph", "variables": ["x1", "x2", "x3"], "scopes": [["x1"], ["x1", "x2"], ["x1", "x2"], ["x2", "x3"]]}}');
INSERT INTO "problems" VALUES('7f67e4ca95d3a03070777c14b26dd51d','{"version": 1, "draw": {"values": {}, "graph": {"variables": [["a", ["0", "1"]], ["b", ["0", "1"]]], "factors": [["g", ["a"], [1.0, 3.0]], ["f", ["a", "b"], [[4.0, 1.0], [6.0, 1.0]]], ["h", ["b"], [1.0, 6.0]]], "evidence": {}}, "focus": ["f", "b"]}, "key": {"kind": "numbers", "right": [22.0, 4.0], "scale": "free", "tolerance": {"amount": 0.01, "relative": true}, "mistakes": [{"id": "ignored-an-input", "values": [10.0, 2.0]}, {"id": "read-the-table-transposed", "values": [7.0, 9.0]}, {"id": "summed-out-the-wrong-variable", "values": [5.0, 21.0]}, {"id": "took-max-for-sum", "values": [18.0, 3.0]}, {"id": "included-own-message", "values": [22.0, 24.0]}]}}');
INSERT INTO "problems" VALUES('6cd71f2e68fae3444378335b61680a00','{"version": 1, "draw": {"values": {}, "graph": null, "focus": ["b"]}, "key": {"kind": "sequence", "items": [{"key": "g \u2192 a", "needs": [], "wanted": true}, {"key": "a \u2192 g", "needs": ["f \u2192 a"], "wanted": false}, {"key": "f \u2192 a", "needs": ["b \u2192 f"], "wanted": false}, {"key": "a \u2192 f", "needs": ["g \u2192 a"], "wanted": true}, {"key": "f \u2192 b", "needs": ["a \u2192 f"], "wanted": true}, {"key": "b \u2192 f", "needs": ["h \u2192 b"], "wanted": false}, {"key": "h \u2192 b", "needs": [], "wanted": true}, {"key": "b \u2192 h", "needs": ["f \u2192 b"], "wanted": false}], "example": ["g \u2192 a", "a \u2192 f", "f \u2192 b", "h \u2192 b"]}}');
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
INSERT INTO "sittings" VALUES('722efa6b20a91a300bed7c25724fbf9e','1d00845e9d5f632597e12aa3028bede2','sample/across','b78ceedcfd6b3c54a8053305720f33b0','6518534d55e5255ae09cc873c38c6bde',NULL,0,'2027-01-02 16:12:52.129181');
INSERT INTO "sittings" VALUES('3e9430a65337bb753eb3353507755e6f','1d00845e9d5f632597e12aa3028bede2','sample/double','3fc16b955c2544307acb6cabf3981b18','3540ec820a6f4f3ce4307e8a3d48e853',NULL,0,'2027-01-02 16:12:52.156936');
INSERT INTO "sittings" VALUES('564c2164dfcd612e3e6288cb2e8518ee','1d00845e9d5f632597e12aa3028bede2','sample/double','3fc16b955c2544307acb6cabf3981b18','74932855d5b235fc90dcc9f5e89a6f56',NULL,0,'2027-01-02 16:12:52.161060');
INSERT INTO "sittings" VALUES('b5d6710253ddb88f56a0165a90a26f66','1d00845e9d5f632597e12aa3028bede2','sample/double','3fc16b955c2544307acb6cabf3981b18','b9ae26c9467dfa2e25ba26796cb66218',NULL,0,'2027-01-02 16:12:52.168267');
INSERT INTO "sittings" VALUES('8441a34a430de8c9ce499c4fce15fa80','1d00845e9d5f632597e12aa3028bede2','sample/double','3fc16b955c2544307acb6cabf3981b18','f26b6bd933f753c6bb321aa40a92bc7c',NULL,0,'2027-01-02 16:12:52.176370');
INSERT INTO "sittings" VALUES('549bdd606fba2062f25175689dbd3e98','1d00845e9d5f632597e12aa3028bede2','sample/shape','64d22c2fde6798f0c2108b8416b5f400','11ffd03664c6e3dd4edb61fe4cc566ab',NULL,0,'2027-01-02 16:12:52.186456');
INSERT INTO "sittings" VALUES('c3b8423aaafeee35605af5a12b6c09a4','1d00845e9d5f632597e12aa3028bede2','sample/cycle','342c2817d7823f8ecc715af2972b88dc','eb0b5af50f20e64f1081865474b66e20',NULL,0,'2027-01-02 16:12:52.196274');
INSERT INTO "sittings" VALUES('4657c001d2f6ebde90a0746d7615d8dc','1d00845e9d5f632597e12aa3028bede2','sample/drawing','d3fb5373ad4e6069a48bd3f5cf3aa6d7','98cd2d5d1ac8416cee9f9dbc44d13c6d',NULL,0,'2027-01-02 16:12:52.206524');
INSERT INTO "sittings" VALUES('886b5cb99384b63d322d5802afaa32b8','1d00845e9d5f632597e12aa3028bede2','sample/varied','2b7abd4c7dfa8bb7d07bc41b494f6716','7f67e4ca95d3a03070777c14b26dd51d',NULL,0,'2027-01-02 16:12:52.216964');
INSERT INTO "sittings" VALUES('387003d603fc045786524ab59014198e','1d00845e9d5f632597e12aa3028bede2','sample/order','bc2bbf704fd99ee99cbf81dddccd3964','6cd71f2e68fae3444378335b61680a00',NULL,0,'2027-01-02 16:12:52.227708');
CREATE TABLE tests (
	id VARCHAR(32) NOT NULL, 
	learner_id VARCHAR(32) NOT NULL, 
	created DATETIME NOT NULL, 
	CONSTRAINT pk_tests PRIMARY KEY (id), 
	CONSTRAINT fk_tests_learner_id FOREIGN KEY(learner_id) REFERENCES learners (id) ON DELETE CASCADE
);
CREATE TABLE verdicts (
	id INTEGER NOT NULL, 
	attempt_id INTEGER NOT NULL, 
	score FLOAT NOT NULL, 
	mistake TEXT, 
	created DATETIME NOT NULL, 
	CONSTRAINT pk_verdicts PRIMARY KEY (id), 
	CONSTRAINT fk_verdicts_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id) ON DELETE CASCADE
);
INSERT INTO "verdicts" VALUES(1,1,0.0,'ignored-an-input','2027-01-02 16:12:52.129410');
INSERT INTO "verdicts" VALUES(2,2,1.0,NULL,'2027-01-02 16:12:52.145580');
INSERT INTO "verdicts" VALUES(3,3,1.0,NULL,'2027-01-02 16:12:52.157014');
INSERT INTO "verdicts" VALUES(4,4,1.0,NULL,'2027-01-02 16:12:52.164816');
INSERT INTO "verdicts" VALUES(5,5,1.0,NULL,'2027-01-02 16:12:52.173149');
INSERT INTO "verdicts" VALUES(6,6,1.0,NULL,'2027-01-02 16:12:52.186491');
INSERT INTO "verdicts" VALUES(7,7,1.0,NULL,'2027-01-02 16:12:52.196308');
INSERT INTO "verdicts" VALUES(8,8,0.0,'left-out-a-factor','2027-01-02 16:12:52.206791');
INSERT INTO "verdicts" VALUES(9,9,1.0,NULL,'2027-01-02 16:12:52.227753');
CREATE INDEX ix_learners_owner_id ON learners (owner_id);
CREATE INDEX ix_tests_learner_id ON tests (learner_id);
CREATE INDEX ix_sittings_learner_id ON sittings (learner_id);
CREATE INDEX ix_sittings_exercise ON sittings (exercise);
CREATE INDEX ix_sittings_problem_id ON sittings (problem_id);
CREATE INDEX ix_sittings_test_id ON sittings (test_id);
CREATE INDEX ix_verdicts_attempt_id ON verdicts (attempt_id);
COMMIT;
